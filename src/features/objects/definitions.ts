// Giving a kind its hooks, while its objects may be waiting or spawned.
import { use } from '../../core/features.js'
import { withHooks } from '../../core/hooks.js'
import type { Kind } from '../../core/objects.js'
import { despawn, listWithEntities } from './despawn.js'
import { type KindRecord, kindIndex, setAfter } from './kinds.js'
import { waitingForGround } from './parts/after.js'
import { holdingObjects } from './parts/holds.js'
import { standingIn } from './parts/stand-ins.js'
import { requeueAll, requeueMissing } from './ranking.js'
import { markDirty } from './reach.js'
import { BLOCKED, FAILED, moveTo, NO_ROOM, PAUSED, requestsIn, TO_DESPAWN, WAITING } from './requests.js'
import type { Streaming } from './state.js'
import { kindOf } from './table.js'

/** A world has a part of streaming from the first kind that needs it. */
function useParts({ context }: Streaming, { contents, whole, after }: Kind): void {
  if (contents) use(context, standingIn)
  if (whole) use(context, holdingObjects)
  if (after) use(context, waitingForGround)
}

function setDefinition(streaming: Streaming, kind: KindRecord, definition: Kind, by: KindRecord['definedBy']): void {
  const { kinds } = streaming.table
  const wasUndefined = !kind.definition
  kind.definition = definition
  setAfter(kind)
  kind.definedBy = by
  kind.returns = 'nothing yet'
  kind.weighs = definition.bytes !== undefined
  for (const name of definition.after ?? []) kinds.list[kindIndex(kinds, name)].isGround = true
  useParts(streaming, definition)
  // What waited under the old definition may need to no longer.
  for (const phase of [BLOCKED, NO_ROOM, WAITING]) requeueAll(streaming, phase)
  requeueMissing(streaming, kind)
  if (wasUndefined) streaming.parts.props?.noteDefined(kind)
}

/** Defines a kind, or all that '*' takes. Objects that a default has spawned spawn again; with `restarts`, all do. */
export function defineByName(streaming: Streaming, record: KindRecord, definition: Kind, restarts: boolean): void {
  const { kinds } = streaming.table
  const taken = record.name === '*' ? kinds.list.filter((kind) => kind !== record && kind.definedBy !== 'name') : []
  const outdated = [record, ...taken].filter((kind) => restarts || kind.definedBy === 'default')
  if (record.name === '*') kinds.wildcard = definition
  setDefinition(streaming, record, definition, 'name')
  for (const kind of taken) setDefinition(streaming, kind, definition, '*')
  streaming.parts.records?.noteDefinition(definition)
  if (outdated.length > 0) withHooks(streaming.context, () => restartKinds(streaming, outdated), undefined)
}

/** Defines a kind until the game does, by its name or by '*'. It takes the place of an earlier default. */
export function defineDefault(streaming: Streaming, name: string, definition: Kind): void {
  const { kinds } = streaming.table
  const kind = kinds.list[kindIndex(kinds, name)]
  const replaces = kind.definedBy === 'default' && kind.definition !== definition
  if (kind.definition && !replaces) return
  setDefinition(streaming, kind, definition, 'default')
  if (replaces) withHooks(streaming.context, () => restartKinds(streaming, [kind]), undefined)
}

/** Despawns the objects of some kinds, which then spawn again. */
function restartKinds(streaming: Streaming, kinds: KindRecord[]): void {
  const { requests, table } = streaming
  // Those that are ending may still hold a shared asset of the old hooks'.
  for (const request of [...listWithEntities(streaming), ...requestsIn(requests, TO_DESPAWN)])
    if (kinds.some(({ name }) => name === requests.objects[request]?.kind)) despawn(streaming, request)
  for (const request of requestsIn(requests, FAILED, PAUSED)) {
    if (!kinds.includes(kindOf(table, requests.indices[request]))) continue
    requests.errors.delete(request)
    moveTo(requests, request, PAUSED)
    markDirty(streaming, requests.indices[request])
  }
  streaming.queue.mayResume = true
}
