// Switching a streaming layer. `isLayerOff` is right at once; a pass round the table then updates the layer's objects.

import { defineFeature, use } from '../../../core/features.js'
import type { Source } from '../../../core/records.js'
import { claimSource, readBatch, sourceOf } from '../../../core/records.js'
import { jsonToBytes } from '../../../util/bytes.js'
import { emit } from '../../../util/listeners.js'
import { requestRefresh } from '../../detectors/state.js'
import { tellAppeared } from '../add.js'
import { streamingFeature } from '../feature.js'
import { isLate, updateRequest } from '../refresh.js'
import { isBudgeted, type Streaming } from '../state.js'
import { isLayerOff, requestOf, valueIn } from '../table.js'
import { readLayerRecord } from './object-records.js'

interface Switches {
  /** The layers whose objects have not all been updated since their switch. */
  readonly switched: Set<string | undefined>
  /** The pass: its next index, its steps left, and the table's length as it began. */
  next: number
  left: number
  end: number
  /** One has been switched, so a save holds the switches even if all are on again. */
  touched: boolean
  /** Its one record lists the layers that are off. */
  readonly source: Source
}

/** An update looks at this many rows however long they take, so that a small world never depends on the real clock. */
const LEAST_ROWS = 1024
/** With a limit in time, a switch sends this many out or in for each update. bitECS then takes its own time over them. */
const MOST_SWITCHED = 512

function followSwitches(streaming: Streaming, pass: Switches): void {
  const { table } = streaming
  let left = isBudgeted(streaming) ? MOST_SWITCHED : Infinity
  for (let rows = 0; pass.left > 0; rows++, pass.left--) {
    if (left === 0 || (rows >= LEAST_ROWS && rows % 256 === 0 && isLate(streaming))) {
      requestRefresh(streaming.detectors, true)
      return
    }
    // It goes round, so that a layer which is switched often does not send the pass back to its start.
    const index = pass.next % pass.end
    pass.next = index + 1
    if (!pass.switched.has(valueIn(table.layers, index))) continue
    if (isLayerOff(table, index)) emit(streaming.parts.onChanged, index)
    else tellAppeared(streaming, index)
    updateRequest(streaming, index)
    if (requestOf(table, index)) left--
  }
  if (pass.switched.size > 0) pass.switched.clear()
}

export const switching = /* @__PURE__ */ defineFeature((context): Switches => {
  const streaming = use(context, streamingFeature)
  const source = sourceOf(context, 'layers', '')
  const switches: Switches = { switched: new Set(), next: 0, left: 0, end: 1, touched: false, source }
  streaming.parts.layers = { followSwitches: () => followSwitches(streaming, switches) }
  claimSource(source, {
    give: () => jsonToBytes([...streaming.table.layersOff]),
    take(batch) {
      for (const names of readBatch(source, batch, readLayerRecord)) takeSwitches(streaming, names)
    },
  })
  return switches
})

export function switchLayer(streaming: Streaming, name: string, on: boolean): void {
  const { context, table } = streaming
  if (on !== table.layersOff.has(name)) return
  if (on) table.layersOff.delete(name)
  else table.layersOff.add(name)
  table.layerSwitches++
  const switches = use(context, switching)
  switches.switched.add(name)
  switches.left = switches.end = table.end
  switches.touched = true
  switches.source.dirty.add('')
  streaming.queue.mayResume = true
  streaming.parts.standIns?.noteLayers()
  requestRefresh(streaming.detectors, true)
}

/** Has just these layers off. Where a save says nothing of layers, the game's own switches stand. */
export function takeSwitches(streaming: Streaming, layersOff: readonly string[]): void {
  const switches = use(streaming.context, switching)
  switches.touched = true
  switches.source.dirty.add('')
  for (const layer of [...streaming.table.layersOff]) switchLayer(streaming, layer as string, true)
  for (const name of layersOff) switchLayer(streaming, name, false)
}
