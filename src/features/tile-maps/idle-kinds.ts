// A server draws nothing, and should not have to define the kinds of a map that it has no use for.
import { defineFeature, use } from '../../core/features.js'
import type { Kind } from '../../core/objects.js'
import type { TiledRegionData, TileMap } from '../../kernels/tiles/types.js'
import { restartKinds, setDefinition } from '../objects/definitions.js'
import { streamingFeature } from '../objects/feature.js'
import { type KindRecord, kindIndex } from '../objects/kinds.js'
import type { Streaming } from '../objects/state.js'

const IDLE: Kind = { spawn() {}, fallback: true }
const IDLE_REGION: Kind<TileMap, TiledRegionData> = {
  load: ({ data }, signal) => data.load(signal),
  contents: ({ chunks, images, objects }) => [...chunks, ...images, ...objects],
  spawn() {},
  fallback: true,
}

/** What spawned idle spawns again once its kind has been defined, as when a map is drawn later than it is added. */
const idling = /* @__PURE__ */ defineFeature((context): KindRecord[] => {
  const streaming = use(context, streamingFeature)
  const records: KindRecord[] = []
  streaming.listeners.serving.push(() => {
    for (let i = records.length - 1; i >= 0; i--) if (!records[i].isIdle) restartKinds(streaming, records.splice(i, 1))
  })
  return records
})

export function defineIdleKinds(streaming: Streaming, names: readonly string[]): void {
  const { kinds } = streaming.table
  for (const name of names) {
    const record = kinds.list[kindIndex(kinds, name)]
    if (record.definition) continue
    setDefinition(streaming, record, name === 'tiled-map' ? (IDLE_REGION as Kind) : IDLE)
    record.isIdle = true
    use(streaming.context, idling).push(record)
  }
}
