// One frame: the systems that run in turn, whether `updateNearlands` calls them or the game does.

export type SystemName =
  | 'detectorRefresh'
  | 'treeTrigger'
  | 'markOutOfBounds'
  | 'spawnDespawn'
  | 'frustumCull'
  | 'plantScatters'
  | 'placeProps'
  | 'clusterCull'
  | 'lodMorph'
  | 'streamGroundTextures'
  | 'streamColliders'
  | 'moveAgents'

/** A system that has yet to run, and what in the world would need it. */
export interface ExpectedSystem {
  readonly name: SystemName
  /** For the report: what needs it, and the call that installs it, if any does. */
  readonly neededBy: string
  readonly installedBy?: string
  isNeeded(): boolean
  /** The frames that have needed it so far. */
  frames: number
}

export interface Frame {
  /** It rises with `updateNearlands`, with `detectorRefresh`, and whenever a system runs a second time. */
  number: number
  /** By system: the frame in which it last ran. */
  readonly lastRun: Map<SystemName, number>
  /** No system has run in this frame yet. */
  isEmpty: boolean
  /** The real milliseconds that its earlier systems have used, from the first one that asked for a deadline. */
  spentMs: number
  /** The real time from which the running system counts, or -1 while it does not. */
  countsFrom: number
  readonly expected: ExpectedSystem[]
}

export const createFrame = (): Frame => ({
  number: 0,
  lastRun: new Map(),
  isEmpty: true,
  spentMs: 0,
  countsFrom: -1,
  expected: [],
})
