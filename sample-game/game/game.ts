// Sets a game up. Nothing under game/, systems/ or land/ knows of Pixi or the page, so it all runs in Node too.

import { addComponent, addEntity, createWorld } from 'bitecs'
import { addDetector, addObjects, addSpatialBounds, addViewer, attachNearlands, loadState, Viewpoint } from 'nearlands'
import { addAgent, addWalkGrid } from 'nearlands/agents'
import { Sprite } from '../art/sprites.js'
import type { LandBuilder } from '../land/jobs.js'
import { SPACING, STEEPEST_DEGREES } from '../land/land.js'
import type { Survey } from '../land/survey.js'
import { setOut } from '../systems/travel.js'
import { createCamera, FIRST_ZOOM } from './camera.js'
import { addLook, moveTo, Position } from './components.js'
import { addErrands, footOf } from './errands.js'
import { addHamlets } from './hamlets.js'
import { defineLand } from './land-kinds.js'
import type { Save } from './save.js'
import { addSoil } from './soil.js'
import type { Game, GameState, Settings } from './state.js'
import { defineThings, NEAR_KINDS } from './thing-kinds.js'

export const createSettings = (): Settings => ({
  radius: 1200,
  cache: 64,
  tier: 2,
  pixelError: 2,
  flakyNetwork: false,
  frozen: false,
  fromAbove: false,
  pullBack: 1,
})

export interface GameOptions {
  builder: LandBuilder
  seed: number
  survey: Survey
  settings: Settings
  save?: Save
}

export function createGame({ builder, seed, survey, settings, save }: GameOptions): Game {
  const start = save?.hero ?? survey.start
  const game = createWorld<GameState>({
    builder,
    seed,
    survey,
    settings,
    tuned: { cache: -1, ms: 0 },
    progress: save?.progress ?? {
      wood: 0,
      lit: survey.beacons.map(() => false),
      felled: 0,
      opened: 0,
      met: 0,
      seconds: 0,
      rested: 0,
    },
    intent: { east: 0, north: 0, goal: undefined, reached: undefined, act: false, dig: false },
    target: { action: 'none', eid: 0, handle: -1, x: 0, y: 0, z: 0 },
    camera: createCamera(start, save?.zoom ?? FIRST_ZOOM),
    viewpoint: new Viewpoint(),
    viewer: 0,
    underfoot: { viewpoint: new Viewpoint(), viewer: 0 },
    hero: 0,
    stood: { ...start },
    way: { goal: undefined, points: undefined },
    ember: { x: 0, y: 0 },
    detectors: { land: 0, things: 0 },
    landscape: 0,
    soil: 0,
    scatters: [],
    tier: undefined,
    paint: undefined,
    painting: undefined,
    time: 0,
    delta: 0,
    pose: { view: 0, steps: 0 },
    swingAt: -1,
    stoppedAt: -Infinity,
    hasteUntil: 0,
    night: 0,
    journey: undefined,
    news: [],
    changed: false,
    ended: false,
  })
  attachNearlands(game, {
    position: Position,
    now: () => game.time * 1000,
    // Few loads at a time, so that the worker always builds what is nearest now.
    budget: { loads: 12 },
    retry: { attempts: 8 },
  })
  if (save) loadState(game, save.world)
  defineLand(game)
  addSoil(game, save?.world)
  defineThings(game)
  addHamlets(game)
  addErrands(game)
  addObjects(
    game,
    survey.beacons.map((_, index) => ({
      key: `beacon:${index}`,
      kind: 'beacon',
      ...footOf(survey, index),
      size: [60, 60, 600],
      data: index,
    })),
  )

  addObjects(game, survey.welcome)

  const hero = addEntity(game)
  addComponent(game, hero, Position)
  moveTo(hero, start)
  addLook(game, hero, Sprite.hero)
  addSpatialBounds(game, hero, { size: 4 })
  const ground = addWalkGrid(game, game.landscape, { cellSize: SPACING, slope: [0, STEEPEST_DEGREES] })
  addAgent(game, hero, { on: ground, size: 1, speed: 0 })
  game.hero = hero
  game.viewer = addViewer(game, game.viewpoint)
  game.underfoot.viewer = addViewer(game, game.underfoot.viewpoint)
  game.detectors = {
    land: addDetector(game, { follow: hero, radius: settings.radius, margin: 150, kinds: ['region'] }),
    // Two numbers make a box along the ground, of any height.
    things: addDetector(game, { follow: hero, size: [440, 440], kinds: [...NEAR_KINDS, 'land'], lookAheadMs: 1000 }),
  }
  addDetector(game, { follow: hero, radius: 9000, kinds: ['beacon', 'roofs'] })
  setOut(game, start)
  return game
}
