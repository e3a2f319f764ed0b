import { StreamState } from '../../../components/stream-flag.js'
import { streamFlagComponent } from '../../core/components.js'
import { defineFeature, use } from '../../core/features.js'
import { watch } from '../../core/tracking.js'
import { IdList } from '../../util/id-list.js'
import { detecting } from '../detectors/feature.js'
import { loading } from '../loading/loads.js'
import { bounding } from '../visibility/bounds.js'
import { despawnAll, entityGone, finishEndings } from './despawn.js'
import { setFlagPresent } from './flags.js'
import { createKeys } from './keys.js'
import { createMovers, followMovers } from './movers.js'
import { createParts } from './parts/calls.js'
import { countIn, createRequests, EVICTED, TO_DESPAWN, TO_LOAD, WAITING } from './requests.js'
import { requestOfEntity, type Streaming } from './state.js'
import { createTable } from './table.js'

export const streamingFeature = defineFeature((context): Streaming => {
  const flags = use(context, streamFlagComponent)
  const table = createTable(context.settings, use(context, loading).quotas[0])
  const shelf = { ...createTable(context.settings, table.kinds.quota), kinds: table.kinds }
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
      flood: new IdList(),
      unreached: new IdList(),
      backlog: [],
      sorted: true,
      hasRoom: true,
      skipped: false,
      updating: false,
      deadline: Infinity,
    },
    entities: {
      StreamFlag: flags.component,
      members: flags.members,
      requests: new Int32Array(0),
      present: new Uint8Array(0),
      reached: new Uint8Array(0),
      presentWords: new Int32Array(0),
      reachedWords: new Int32Array(0),
      stateWords: new Int32Array(0),
      firstWord: 2 ** 28,
      lastWord: -1,
      firstState: StreamState.Old,
      tagsToSync: new IdList(),
      uncached: new IdList(),
      tagged: { frame: 0, count: 0 },
      hasSpawned: false,
    },
    movers: createMovers(context),
    queue: { reranks: 0, blocked: new Map(), mayResume: false, aborted: new IdList(), overdue: [], outdated: [] },
    cache: { oldestAt: Infinity, arrivals: 0, checked: 0 },
    differences: { saved: new Map(), destroyed: new Map(), kept: new Set(), shelf: createKeys(shelf) },
    parts: createParts(),
  }
  watch(
    flags,
    (eid) => setFlagPresent(streaming.entities, eid, 1),
    (eid) => entityGone(streaming, eid),
  )
  context.followObjects = () => followMovers(streaming)
  context.objectOf = (eid) => streaming.requests.objects[requestOfEntity(streaming.entities, eid)]
  context.afterHooks.push(() => finishEndings(streaming))
  context.beforeDetach.push(() => despawnAll(streaming))
  return streaming
})

/** The despawns, results and slices that wait for an update. */
export function countPending({ requests, loads, parts, entities }: Streaming): number {
  const despawns = countIn(requests, EVICTED) + countIn(requests, TO_DESPAWN)
  return despawns + loads.settled.length + entities.tagsToSync.count + (parts.regions?.countUnfinished() ?? 0)
}

export function countQueued({ requests }: Streaming): number {
  let count = 0
  for (let phase = TO_LOAD; phase <= WAITING; phase++) count += countIn(requests, phase)
  return count
}
