// All that the optional parts add to the plain path. A part is undefined until a game needs it, so a first reading can
// pass over every `parts.name?.call()`. Each is filled in at the end of the file that its comment names.

import type { Footprint } from '../../../core/footprints.js'
import type { Key, Kind, ObjectInput } from '../../../core/objects.js'
import type { IdList } from '../../../util/id-list.js'
import type { Rank } from '../../detectors/rank.js'
import type { KindRecord } from '../kinds.js'
import type { Region } from './region.js'

/** regions.ts */
interface RegionCalls {
  /** Whether a queued object must wait, since a region around it is closing. */
  isPaused(index: number): boolean
  /** Make a request with an entity a member of the region around it, and end that. */
  join(request: number): void
  leave(request: number): void
  /** Add the contents of a request that is a region, and despawn and drop them. */
  open(request: number): void
  close(request: number): void
  /** The request to despawn first: the one given, or one deep in it. */
  innermostOf(request: number): number
  stopClosing(request: number): void
  /** Takes an object that has moved out of its region for good. */
  takeOut(index: number): void
  noteDropped(index: number): void
  /** Has an open region take one of its contents off the shelf as it closes; and puts one back in it. */
  noteShelved(region: number, key: Key): void
  putBack(region: number, input: ObjectInput): void
  /** Adds or drops one slice of some region's contents. Returns whether there was one. */
  advance(): boolean
  countUnfinished(): number
}

/** stand-ins.ts */
interface StandInCalls {
  list(index: number): void
  unlist(index: number): void
  noteRegion(region: Region): void
  noteSpawned(request: number): void
  noteDespawned(request: number): void
  noteTakenOut(index: number): void
  noteLayers(): void
  swap(): void
}

/** holds.ts */
interface HoldCalls {
  /** Has what an object holds worked out again; and does a slice of that work, if there is any. */
  noteChanged(index: number): void
  renewSlice(): boolean
  raiseRank(index: number, rank: Rank): void
  noteAppeared(index: number): void
  noteSpawned(request: number): void
  letGo(index: number): void
  noteDropped(index: number): void
}

/** after.ts */
interface AfterCalls {
  /** A name in a kind's `after` that is neither a defined kind nor a landscape's. */
  unknownGroundOf(kind: KindRecord): KindRecord | undefined
  /** Adds to `held` what lies under an object. */
  holdGround(index: number, active: boolean, held: number[]): void
  mustWait(index: number): boolean
  endWaits(): void
  noteAppeared(index: number): void
  noteMoved(index: number): void
  noteDormant(index: number): void
  /** Tells a slice of the objects over new ground. Returns whether there was any. */
  tellSlice(): boolean
}

/** pins.ts */
interface PinCalls {
  openCells(): void
  noteAppeared(index: number): void
  noteDropped(index: number): void
  noteRegion(region: Region): void
}

/** grids.ts */
interface GridCalls {
  followDetectors(): void
  /** Make an object of the cell with a key; and of those under a footprint, which they add to a list. */
  openCell(key: Key): void
  openCellsUnder(footprint: Footprint, found: IdList): void
  noteDropped(index: number): void
  noteFreed(key: Key): void
}

/** records.ts */
interface RecordCalls {
  /** An object that is saved whole has come, moved or gone; or its data may have changed. With `isNews`, observers hear of it. */
  noteKept(index: number, isNews: boolean): void
  noteSaved(key: Key): void
  noteShelved(key: Key): void
  noteDefinition(definition: Kind): void
  tellChanges(): void
}

/** ../../props/props.ts */
interface PropCalls {
  noteDefined(kind: KindRecord): void
  /** Add the ground to the height of an entity that was put at its object's place; and follow one that the game has moved. */
  liftEntity(index: number, eid: number): void
  followEntity(index: number, eid: number): void
}

export interface Parts {
  regions: RegionCalls | undefined
  standIns: StandInCalls | undefined
  holds: HoldCalls | undefined
  after: AfterCalls | undefined
  pins: PinCalls | undefined
  grids: GridCalls | undefined
  /** layers.ts */
  layers: { followSwitches(): void } | undefined
  /** node-entities.ts */
  nodes: { followTree(): void } | undefined
  /** ../../tile-maps/tile-maps.ts */
  tileMaps: { followDetectors(): void; dropDormant(): void; noteLoaded(): void } | undefined
  records: RecordCalls | undefined
  props: PropCalls | undefined
  /** Hear of an object that has come, is about to move, or has other data or another layer's state; and of one that goes. */
  readonly onChanged: ((index: number) => void)[]
  readonly onDropped: ((index: number) => void)[]
}

export const createParts = (): Parts => ({
  regions: undefined,
  standIns: undefined,
  holds: undefined,
  after: undefined,
  pins: undefined,
  grids: undefined,
  layers: undefined,
  nodes: undefined,
  tileMaps: undefined,
  records: undefined,
  props: undefined,
  onChanged: [],
  onDropped: [],
})
