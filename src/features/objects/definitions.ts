// Giving a kind its hooks, while its objects may be waiting or spawned.
import { use } from '../../core/features.js'
import type { Kind } from '../../core/objects.js'
import { despawn, listWithEntities } from './despawn.js'
import { markDirty } from './holders.js'
import { type KindRecord, kindIndex } from './kinds.js'
import { waitingForGround } from './parts/after.js'
import { holdingObjects } from './parts/holds.js'
import { moving } from './parts/movers.js'
import { standingIn } from './parts/stand-ins.js'
import { requeue, requeueAll } from './ranking.js'
import { BLOCKED, ENDING, FAILED, moveTo, NO_ROOM, PAUSED, requestsIn, WAITING } from './requests.js'
import type { Streaming } from './state.js'
import { kindOf } from './table.js'

/** A world has a part of streaming from the first kind that needs it. */
function useParts({ context }: Streaming, { moves, contents, whole, after }: Kind): void {
  if (moves) use(context, moving)
  if (contents) use(context, standingIn)
  if (whole) use(context, holdingObjects)
  if (after) use(context, waitingForGround)
}

/** Returns the kinds that have it now. */
export function setDefinition(streaming: Streaming, record: KindRecord, definition: Kind): KindRecord[] {
  const { requests, table } = streaming
  const { kinds } = table
  record.ownDefinition = !definition.fallback
  if (record.name === '*') kinds.fallback = definition
  const changed =
    record.name === '*' ? kinds.list.filter((other) => other === record || !other.ownDefinition) : [record]
  for (const kind of changed)
    Object.assign(kind, { definition, returns: 'nothing yet', weighs: !!definition.bytes, isIdle: false })
  for (const name of definition.after ?? []) kinds.list[kindIndex(kinds, name)].isGround = true
  useParts(streaming, definition)
  // What waited under the old definition may need to no longer.
  for (const phase of [BLOCKED, NO_ROOM, WAITING]) requeueAll(streaming, phase)
  for (const request of requestsIn(requests, FAILED)) {
    const kind = kindOf(table, requests.indices[request])
    if (!kind.definition || !kind.missing || requests.errors.get(request) !== kind.missing) continue
    requests.errors.delete(request)
    requeue(streaming, request)
  }
  return changed
}

/** Despawns the objects of some kinds, which then spawn again. */
export function restartKinds(streaming: Streaming, kinds: KindRecord[]): void {
  const { requests, table } = streaming
  // Those that are ending may still hold a shared asset of the old hooks'.
  for (const request of [...listWithEntities(streaming), ...requestsIn(requests, ENDING)])
    if (kinds.some(({ name }) => name === requests.objects[request]?.kind)) despawn(streaming, request)
  for (const request of requestsIn(requests, FAILED, PAUSED)) {
    if (!kinds.includes(kindOf(table, requests.indices[request]))) continue
    requests.errors.delete(request)
    moveTo(requests, request, PAUSED)
    markDirty(streaming, requests.indices[request])
  }
  streaming.queue.mayResume = true
}
