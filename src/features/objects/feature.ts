import { streamFlagComponent } from '../../core/components.js'
import { observeFirst } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { watch } from '../../core/tracking.js'
import { IdList } from '../../util/id-list.js'
import { detecting } from '../detectors/feature.js'
import { loading } from '../loading/loads.js'
import { bounding } from '../visibility/bounds.js'
import { despawnAll, entityGone, finishEndings } from './despawn.js'
import { markFlagged } from './flags.js'
import { createKeys } from './keys.js'
import { countIn, createRequests, ENDING, EVICTED, TO_LOAD, WAITING } from './requests.js'
import { type Listeners, requestOfEntity, type Streaming } from './state.js'
import { createTable } from './table.js'

const createListeners = (): Listeners => ({
  appeared: [],
  addedAgain: [],
  moved: [],
  strayed: [],
  judged: [],
  ranking: [],
  pauses: [],
  waits: [],
  dormant: [],
  dropping: [],
  openCell: [],
  openCells: [],
  keyDestroyed: [],
  keyFreed: [],
  entityAdded: [],
  placed: [],
  spawned: [],
  returned: [],
  endsFirst: [],
  ending: [],
  despawning: [],
  entityRemoved: [],
  reading: [],
  refreshing: [],
  refreshSlice: [],
  refreshed: [],
  serving: [],
  serveSlice: [],
  served: [],
  slicesLeft: [],
})

export const streamingFeature = defineFeature((context): Streaming => {
  const flags = use(context, streamFlagComponent)
  const table = createTable(context.settings, use(context, loading).shares[0])
  const streaming: Streaming = {
    context,
    detectors: use(context, detecting),
    bounds: use(context, bounding),
    loads: use(context, loading),
    table,
    keys: createKeys(table),
    requests: createRequests(),
    refresh: {
      dirty: new IdList(),
      unreached: new IdList(),
      returning: new IdList(),
      backlog: [],
      sorted: true,
      skipped: false,
      judging: false,
      deadline: Infinity,
    },
    entities: {
      StreamFlag: flags.component,
      members: flags.members,
      requests: new Int32Array(0),
      present: new Uint8Array(0),
      masks: new Int32Array(0),
      states: new Int32Array(0),
      firstWord: 2 ** 29,
      lastWord: -1,
      leaving: new IdList(),
      untagged: new IdList(),
      tagged: 0,
      hasSpawned: false,
    },
    queue: { reranks: 0, blocked: new Map(), mayResume: false, overdue: [] },
    cache: { oldestAt: Infinity, arrivals: 0, checked: 0 },
    differences: { saved: new Map(), destroyed: new Set(), kept: new Set() },
    listeners: createListeners(),
  }
  watch(
    flags,
    (eid) => markFlagged(streaming.entities, eid, 1),
    (eid) => entityGone(streaming, eid),
  )
  observeFirst(context, flags.component)
  context.objectOf = (eid) => streaming.requests.objects[requestOfEntity(streaming, eid)]
  context.afterHooks.push(() => finishEndings(streaming))
  context.beforeDetach.push(() => despawnAll(streaming))
  return streaming
})

/** The despawns, results and slices that wait for an update. */
export function countChores({ requests, loads, listeners, entities }: Streaming): number {
  let count = countIn(requests, EVICTED) + countIn(requests, ENDING) + loads.settled.length + entities.untagged.count
  for (let i = 0; i < listeners.slicesLeft.length; i++) count += listeners.slicesLeft[i]()
  return count
}

export function countQueued({ requests }: Streaming): number {
  let count = 0
  for (let phase = TO_LOAD; phase <= WAITING; phase++) count += countIn(requests, phase)
  return count
}
