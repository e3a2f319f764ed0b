// What the game's bitECS world carries beside its entities.

import type { World } from 'bitecs'
import type { LevelOptions, Point, Vector, Viewpoint } from 'nearlands'
import type { LandBuilder } from '../land/jobs.js'
import type { Survey } from '../land/survey.js'
import type { Camera } from './camera.js'

export const HITS_TO_FELL = 3

export interface Progress {
  wood: number
  /** By beacon. */
  lit: boolean[]
  felled: number
  opened: number
  met: number
  seconds: number
  /** Seconds that were slept away. */
  rested: number
}

/** What the player asks for. The controls write it, and the systems take it up. */
export interface Intent {
  /** From the keys, -1 to 1. */
  east: number
  north: number
  /** From a click or a tap. The hero stops `within` metres of it, and acts on its `thing`. */
  goal: (Point & { within?: number; thing?: Pick<Target, 'eid' | 'handle'> }) | undefined
  /** What was clicked, once the hero has come to it. */
  reached: Pick<Target, 'eid' | 'handle'> | undefined
  act: boolean
  dig: boolean
}

/** The nearest thing to act on: an entity, or an instance in the woods of the region `eid`. */
export interface Target extends Vector {
  action: 'none' | 'chop' | 'open' | 'greet' | 'talk' | 'light' | 'rest'
  eid: number
  /** -1 for an entity. */
  handle: number
}

export interface Journey {
  to: Vector
  detectors: number[]
  /** From 0 to 1. */
  loaded: number
}

/** The inspector's sliders and the adaptive quality write these. */
export interface Settings {
  /** How far the regions are loaded, in metres. */
  radius: number
  cache: number
  /** One of the `TIERS` of grass and far woods. */
  tier: number
  pixelError: number
  flakyNetwork: boolean
  /** The library keeps the last view while the camera moves on. */
  frozen: boolean
  fromAbove: boolean
  /** The camera stands this many times as far as the player has zoomed. */
  pullBack: number
}

export interface GameState {
  builder: LandBuilder
  seed: number
  survey: Survey
  settings: Settings
  /** The size of cache and the budget that the library was last told. */
  tuned: { cache: number; ms: number }
  progress: Progress
  intent: Intent
  target: Target
  camera: Camera
  viewpoint: Viewpoint
  viewer: number
  /** A view of the few metres around the hero, which keeps the ground there sharp while the pixel error is large. */
  underfoot: { viewpoint: Viewpoint; viewer: number }
  hero: number
  /** Where the hero stood before `moveAgents` chose its next step. */
  stood: Vector
  /** For the last goal, if it lies along a path: the points still to pass, the next one last. */
  way: { goal: Point | undefined; points: Point[] | undefined }
  /** Where one beacon's ember is buried. */
  ember: Point
  detectors: { land: number; things: number }
  landscape: number
  soil: number
  /** The grass and the far woods, and the tier that they were made for. */
  scatters: number[]
  tier: Tier | undefined
  /** The texture of `paintLand`, and where the next has been asked for. */
  paint: { centre: Point; pixels: Uint8Array } | undefined
  painting: Point | undefined
  /** Seconds: since the game began, and of this frame. */
  time: number
  delta: number
  /** The hero's way of standing (front, back or side), and how many steps it has taken since it last stood. */
  pose: { view: number; steps: number }
  /** When the axe began its swing, or -1. */
  swingAt: number
  /** When a cliff last stopped the hero. */
  stoppedAt: number
  /** Until when a glowcap speeds the hero up. */
  hasteUntil: number
  /** From 0 by day to 1 at night. */
  night: number
  journey: Journey | undefined
  /** Messages that the screen has not shown yet. */
  news: string[]
  /** Set by whatever should be saved at once. */
  changed: boolean
  ended: boolean
}

export type Game = World<GameState>

/** How much a machine is asked to draw. Distances are in metres. */
export interface Tier {
  /** Where the haze hides all. */
  sight: number
  grass: Required<Pick<LevelOptions, 'lodDistances' | 'lodKeep'>> & { density: number }
  /** Its first level is never drawn: the regions' own woods stand there. */
  wilds: Required<Pick<LevelOptions, 'lodDistances' | 'lodKeep'>>
}
