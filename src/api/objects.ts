import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { withHooks } from '../core/hooks.js'
import type { Key, ObjectInput, StreamObject } from '../core/objects.js'
import { retryTasks, taskQueuesOf } from '../features/loading/task-queues.js'
import { addBatch } from '../features/objects/add.js'
import { expel } from '../features/objects/despawn.js'
import { indexOfKey, setDestroyed } from '../features/objects/drop.js'
import { useStandIns } from '../features/objects/parts/stand-ins.js'
import { requeueAll } from '../features/objects/ranking.js'
import { FAILED } from '../features/objects/requests.js'
import type { Streaming } from '../features/objects/state.js'
import { requestOf } from '../features/objects/table.js'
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

function forget(streaming: Streaming, key: Key, forGood: boolean): boolean {
  const index = indexOfKey(streaming, key)
  streaming.differences.saved.delete(key)
  setDestroyed(streaming, key, forGood)
  if (index) withHooks(streaming.context, () => expel(streaming, index), undefined)
  return index !== 0
}

/** Despawns an object now and for good: adding its key again is skipped. Returns whether the world held it. */
export function destroyObject(world: World, key: Key): boolean {
  return forget(streamingOf(world), key, true)
}

/** Despawns an object now and forgets all about its key, even that it was destroyed. Returns whether the world held it. */
export function removeObject(world: World, key: Key): boolean {
  return forget(streamingOf(world), key, false)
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
