import {
  clusterCull,
  detectorRefresh,
  frustumCull,
  lodMorph,
  markOutOfBounds,
  plantScatters,
  spawnDespawn,
  streamGroundTextures,
  treeTrigger,
} from 'nearlands'
import { moveAgents } from 'nearlands/agents'
import type { Game } from '../game/state.js'
import { aimCamera } from './aim-camera.js'
import { animate } from './animate.js'
import { applySettings } from './apply-settings.js'
import { chop } from './chop.js'
import { dig } from './dig.js'
import { findTarget } from './find-target.js'
import { interact } from './interact.js'
import { repaint } from './repaint.js'
import { moveSparks } from './sparks.js'
import { stroll } from './stroll.js'
import { travel } from './travel.js'
import { turnDay } from './turn-day.js'
import { chooseWay, walk } from './walk.js'
import { wander } from './wander.js'

/** In order. `updateNearlands` would run the library's nine in one call; they are listed so that each can be timed. */
const SYSTEMS = Object.entries<(game: Game) => unknown>({
  applySettings,
  repaint,
  travel,
  turnDay,
  chooseWay,
  moveAgents,
  walk,
  wander,
  stroll,
  findTarget,
  interact,
  chop,
  dig,
  moveSparks,
  aimCamera,
  detectorRefresh,
  treeTrigger,
  markOutOfBounds,
  spawnDespawn,
  frustumCull,
  plantScatters,
  clusterCull,
  lodMorph,
  streamGroundTextures,
  animate,
})

/** Runs one frame. With `timings`, it adds each system's milliseconds to the entry of its name. */
export function stepGame(game: Game, seconds: number, timings?: Record<string, number>): void {
  game.delta = seconds
  game.time += seconds
  game.progress.seconds += seconds
  for (const [name, system] of SYSTEMS) {
    const start = timings ? performance.now() : 0
    system(game)
    if (timings) timings[name] = (timings[name] ?? 0) + performance.now() - start
  }
}
