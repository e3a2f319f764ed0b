// A teleport without a void: the hero and the camera go at once, behind a curtain that lifts when all around them is there.
import { removeEntity } from 'bitecs'
import { addDetector, progressOf, type Vector } from 'nearlands'
import { FOCUS_HEIGHT } from '../game/camera.js'
import { moveTo } from '../game/components.js'
import { footOf } from '../game/errands.js'
import type { Game } from '../game/state.js'
import { NEAR_KINDS } from '../game/thing-kinds.js'

export function setOut(game: Game, to: Vector): void {
  if (game.journey) return
  const detectors = [
    addDetector(game, { at: to, radius: 400, kinds: ['region', 'beacon'], priority: 2 }),
    addDetector(game, { at: to, size: [120, 120], kinds: ['land', 'grass', ...NEAR_KINDS], priority: 1 }),
  ]
  game.journey = { to, detectors, loaded: 0 }
  moveTo(game.hero, to)
  Object.assign(game.camera.focus, to, { z: to.z + FOCUS_HEIGHT })
  game.camera.distance = game.camera.zoom * game.settings.pullBack
}

export function travelToBeacon(game: Game, index: number): void {
  const { x, y, z } = footOf(game.survey, index)
  if (game.progress.lit[index]) setOut(game, { x, y: y - 4, z })
}

export function travel(game: Game): void {
  const { journey } = game
  if (!journey) return
  const parts = [...journey.detectors, game.landscape, game.soil].map((eid) => progressOf(game, eid))
  const loaded = parts.reduce((sum, { spawned, wanted }) => sum + spawned / (wanted || 1), 0) / parts.length
  // Regions bring more objects as they come, which must not push the bar back.
  journey.loaded = Math.max(journey.loaded, loaded)
  if (game.painting || !parts.every(({ done }) => done)) return

  for (const detector of journey.detectors) removeEntity(game, detector)
  game.journey = game.intent.goal = undefined
}
