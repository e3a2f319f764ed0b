import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { withHooks } from '../core/hooks.js'
import type { Key, ObjectInput, StreamObject } from '../core/objects.js'
import { isKey, KEY_RULE } from '../core/objects.js'
import { retryTasks, taskQueuesOf } from '../features/loading/task-queues.js'
import { addBatch } from '../features/objects/add.js'
import { expel, keepSaved } from '../features/objects/despawn.js'
import { indexOfKey } from '../features/objects/drop.js'
import type { Destroyed } from '../features/objects/parts/destroyed.js'
import { destroyKey, freeKey, putBack } from '../features/objects/parts/destroyed.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import { useStandIns } from '../features/objects/parts/stand-ins.js'
import { requeueAll } from '../features/objects/ranking.js'
import { FAILED } from '../features/objects/requests.js'
import { takeOffShelf } from '../features/objects/shelf.js'
import { requestOf } from '../features/objects/table.js'
import { refuse } from '../util/checks.js'
import { streamingOf } from './streaming.js'

/** Gives every object, tile and cell of plants that has failed a new set of tries, as when the network is back. Returns how many there were. */
export function retryFailed(world: World): number {
  const streaming = streamingOf(world)
  const { count } = streaming.requests.queues[FAILED]
  streaming.requests.errors.clear()
  requeueAll(streaming, FAILED)
  return [...taskQueuesOf(streaming.loads)].reduce((sum, queue) => sum + retryTasks(queue), count)
}

/** Adds dormant objects. A bad batch throws and adds nothing. */
export function addObjects(world: World, objects: readonly ObjectInput[]): void {
  const streaming = streamingOf(world)
  addBatch(streaming, objects)
  useStandIns(streaming)
}

/** Runs work on a key, where hooks may run. */
function withKey(world: World, key: Key, work: (destroyed: Destroyed) => boolean): boolean {
  const { context } = streamingOf(world)
  if (!isKey(key)) refuse('key', key, KEY_RULE)
  let result = false
  const run = (destroyed: Destroyed): void => {
    result = work(destroyed)
  }
  withHooks(context, run, use(context, recordingObjects))
  return result
}

/** Despawns an object now, and keeps it away: adding its key again is skipped. Returns whether the world held it. */
export function destroyObject(world: World, key: Key): boolean {
  return withKey(world, key, (destroyed) => destroyKey(destroyed, key))
}

/** Undoes `destroyObject`: the object is there again as the game added it. Returns whether its key was destroyed. */
export function restoreObject(world: World, key: Key): boolean {
  return withKey(world, key, (destroyed) => {
    if (!destroyed.pages.byId.has(key)) return false
    freeKey(destroyed, key)
    putBack(destroyed.streaming, key)
    return true
  })
}

/** Despawns an object now and forgets all about its key, even that it was destroyed. Returns whether the world held it. */
export function removeObject(world: World, key: Key): boolean {
  return withKey(world, key, (destroyed) => {
    const { streaming } = destroyed
    const index = indexOfKey(streaming, key)
    keepSaved(streaming, key, undefined)
    takeOffShelf(streaming, key)
    freeKey(destroyed, key)
    if (index) expel(streaming, index)
    return index !== 0
  })
}

/** The object behind a streamed entity. */
export function objectOf<Data = unknown>(world: World, eid: number): StreamObject<Data> | undefined {
  return contextOf(world).objectOf?.(eid) as StreamObject<Data> | undefined
}

/** An object's entity, which exists from the start of its load. */
export function entityOf(world: World, key: Key): number | undefined {
  const streaming = streamingOf(world)
  const index = indexOfKey(streaming, key)
  return streaming.requests.eids[requestOf(streaming.table, index)] || undefined
}
