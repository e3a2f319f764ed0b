import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { withHooks } from '../core/hooks.js'
import type { Key, Kind, ObjectInput, StreamObject } from '../core/objects.js'
import { addBatch, indexOfKey } from '../streaming/object-edits.js'
import { queueFor, requeue } from '../streaming/ranking.js'
import { expel } from '../streaming/residents.js'
import type { Streaming } from '../streaming/state.js'
import { kindIndex } from '../streaming/tables/kinds.js'
import { kindOf } from '../streaming/tables/objects.js'
import { BLOCKED, FAILED, moveTo, requestsIn } from '../streaming/tables/requests.js'
import { checkFunction, checkOptions, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { streamingOf } from './streaming.js'

const HOOKS = ['assetKey', 'load', 'spawn', 'contents', 'save', 'despawn', 'release'] as const

/** Says how objects of one kind load, spawn and go. The name '*' takes every kind that has no definition of its own. */
export function defineKind<Asset = undefined, Data = unknown, Saved = unknown>(
  world: World,
  name: string,
  definition: Kind<Asset, Data, Saved>,
): void {
  const streaming = streamingOf(world)
  const { kinds, requests, objects } = streaming
  checkOptions(`kind ${show(name)}`, definition, [...HOOKS, 'moves', 'fallback'])
  for (const hook of HOOKS) {
    if (hook === 'spawn' || definition[hook] !== undefined) checkFunction(`${hook} of ${show(name)}`, definition[hook])
  }
  const record = kinds.list[kindIndex(kinds, name)]
  if (definition.fallback && record.definition) return
  if (record.ownDefinition) misuse(`kind ${show(name)} is defined already. Define each kind once`)
  record.ownDefinition = !definition.fallback
  record.definition = definition as Kind
  record.returns = 'nothing yet'
  if (name === '*') {
    kinds.fallback = record.definition
    for (const other of kinds.list) if (!other.ownDefinition) other.definition = kinds.fallback
  }
  // What waited for a slot as '*' may need none now.
  requeue(streaming, BLOCKED)
  for (const request of requestsIn(requests, FAILED)) {
    const kind = kindOf(objects, requests.objects[request])
    if (!kind.definition || !kind.missing || requests.errors.get(request) !== kind.missing) continue
    requests.errors.delete(request)
    moveTo(requests, request, queueFor(kind))
  }
}

/** Gives every object that has failed a new set of tries, as when the network is back. Returns how many there were. */
export function retryFailed(world: World): number {
  const streaming = streamingOf(world)
  const { count } = streaming.requests.queues[FAILED]
  streaming.requests.errors.clear()
  requeue(streaming, FAILED)
  return count
}

/** Adds dormant objects. A bad batch throws and adds nothing. */
export function addObjects(world: World, objects: readonly ObjectInput[]): void {
  addBatch(streamingOf(world), objects)
}

function forget(streaming: Streaming, key: Key, forGood: boolean): boolean {
  const index = indexOfKey(streaming, key)
  streaming.saved.delete(key)
  if (forGood) streaming.destroyed.add(key)
  else streaming.destroyed.delete(key)
  if (!forGood) streaming.cells?.keyFreed(key)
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
  return streaming.requests.eids[streaming.objects.requests[index]] || undefined
}
