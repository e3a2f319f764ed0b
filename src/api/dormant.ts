import type { World } from 'bitecs'
import { use } from '../core/features.js'
import { withHooks } from '../core/hooks.js'
import type { Key, StreamObject } from '../core/objects.js'
import { isCoordinate, isKey, KEY_RULE } from '../core/objects.js'
import { keepSaved, runSave } from '../features/objects/despawn.js'
import { indexOfKey } from '../features/objects/drop.js'
import { findNearest } from '../features/objects/find.js'
import { followMover, followMovers, moveWithEntity } from '../features/objects/movers.js'
import { switchLayer } from '../features/objects/parts/layers.js'
import { pinning } from '../features/objects/parts/pins.js'
import { DESPAWN_BEGUN, FORGOTTEN, isMarked, OWES_DESPAWN, SAVING, SPAWNING } from '../features/objects/requests.js'
import { respawn } from '../features/objects/spawn.js'
import { CELL, describeObject, hasBit, requestOf } from '../features/objects/table.js'
import { checkPoint, type Point, readSphere } from '../kernels/spatial/box.js'
import { withRoom } from '../util/arrays.js'
import { checkLimit, checkNames, checkOptions, refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { toJson } from '../util/json.js'
import { streamingOf } from './streaming.js'

// Reading and changing objects, whether they are spawned or not.

export interface FindOptions {
  at: Point
  /** To the nearest point of an object's box. Default Infinity. */
  radius?: number
  /** Default all. */
  kinds?: readonly string[]
  /** Default Infinity. */
  limit?: number
}

const sphere = new Float64Array(4)
let wantedKinds = new Uint8Array(0)

/** The object with a key, where it is now. Undefined if the world does not hold it, as while its region is closed. */
export function getObject<Data = unknown>(world: World, key: Key): StreamObject<Data> | undefined {
  const streaming = streamingOf(world)
  const index = indexOfKey(streaming, key)
  followMover(streaming, requestOf(streaming.table, index))
  return index ? (describeObject(streaming.table, index) as StreamObject<Data>) : undefined
}

/** Objects, nearest first, dormant ones too. A grid's cells are not among them. */
export function findObjects<Data = unknown>(world: World, options: FindOptions): StreamObject<Data>[] {
  const streaming = streamingOf(world)
  const { indices, list } = streaming.table.kinds
  checkOptions('findObjects', options, ['at', 'radius', 'kinds', 'limit'])
  const { at, radius = Infinity, kinds, limit = Infinity } = options
  checkPoint('at', at)
  readSphere(at, radius, sphere)
  if (streaming.context.settings.flat) sphere[2] = 0
  if (kinds !== undefined) {
    wantedKinds = withRoom(wantedKinds, list.length + 1).fill(0)
    for (const kind of checkNames('kinds', kinds)) wantedKinds[indices.get(kind) ?? list.length] = 1
  }
  followMovers(streaming)
  return findNearest(
    streaming,
    sphere,
    kinds && !kinds.includes('*') ? wantedKinds : undefined,
    Math.floor(checkLimit('limit', limit)),
  ) as StreamObject<Data>[]
}

/** Moves an object, which keeps its saved state and is saved as a mover is. Returns whether the world held it. */
export function moveObject(world: World, key: Key, to: Point): boolean {
  const streaming = streamingOf(world)
  const object = getObject(world, key)
  checkPoint('to', to)
  if (!object) return false
  const index = indexOfKey(streaming, key)
  const place = [to.x, to.y, to.z ?? object.z]
  if (!place.every(isCoordinate)) refuse('to', place, 'within 1e150 of the origin')
  if (hasBit(streaming.table, index, CELL))
    misuse(`${show(key)} is a grid's cell, which cannot move. Move what it contains`)
  if (object.data !== undefined)
    toJson(`the data of object ${show(key)}, which is saved once it has moved,`, object.data)
  withHooks(streaming.context, () => moveWithEntity(streaming, index, Float64Array.from(place)), undefined)
  return true
}

/** What `spawn` would get as `saved`. For a spawned object, `save` runs first. */
export function savedOf<Saved = unknown>(world: World, key: Key): Saved | undefined {
  const streaming = streamingOf(world)
  const request = requestOf(streaming.table, indexOfKey(streaming, key))
  if (streaming.requests.eids[request]) withHooks(streaming.context, () => runSave(streaming, request), undefined)
  const text = streaming.differences.saved.get(key)
  return text === undefined ? text : JSON.parse(text)
}

/** Sets an object's saved state, even in a closed region. If that changes a spawned one's, it spawns again at once. */
export function setSaved(world: World, key: Key, value: unknown): void {
  const streaming = streamingOf(world)
  const { table, requests } = streaming
  const { saved, destroyed } = streaming.differences
  const text = value === undefined ? value : toJson(`the saved state of ${show(key)}`, value)
  savedOf(world, key)
  if (destroyed.has(key) || saved.get(key) === text) return
  keepSaved(streaming, key, text)
  const request = requestOf(table, indexOfKey(streaming, key))
  if (!isMarked(requests, request, OWES_DESPAWN) || isMarked(requests, request, SPAWNING | SAVING)) return
  // One that is going must not save over the new value.
  if (isMarked(requests, request, DESPAWN_BEGUN) || streaming.context.detach) requests.marks[request] |= FORGOTTEN
  else withHooks(streaming.context, () => respawn(streaming, request), undefined)
}

/** Returns a new entity. Until the game removes it, the object is wanted wherever the detectors are. */
export function pinObject(world: World, key: Key): number {
  if (!isKey(key)) refuse('key', key, KEY_RULE)
  return use(streamingOf(world).context, pinning)(key)
}

/** While a layer is off, its objects are despawned and want nothing. Layers start on, and a save holds the switches. */
export function setLayer(world: World, layer: string, on: boolean): void {
  if (typeof layer !== 'string') refuse('layer', layer, 'a string')
  if (typeof on !== 'boolean') refuse('on', on, 'true or false')
  switchLayer(streamingOf(world), layer, on)
}
