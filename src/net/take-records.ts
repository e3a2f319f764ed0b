// A client takes the server's records in the place of its own. A cell that `step` has changed keeps that change until the
// server has answered the input, so where both agree nothing flickers.

import { use } from '../core/features.js'
import { type Batch, putRecords, recording, type Source, settleSource, sourceOf } from '../core/records.js'
import type { Prediction, Receiver } from './client-state.js'
import type { Message } from './decode.js'
import { SENT_TYPES } from './sent-types.js'

export function settleSent({ context }: Receiver): void {
  for (const source of use(context, recording).sources.values()) if (SENT_TYPES.has(source.type)) settleSource(source)
}

export function noteForeseen({ cells, running }: Prediction, source: Source, cell: string, before?: Uint8Array): void {
  if (running === 0 || !SENT_TYPES.has(source.type)) return
  const own = cells.get(source) ?? new Map()
  const foreseen = own.get(cell) ?? { record: before, until: 0 }
  foreseen.until = Math.max(foreseen.until, running)
  cells.set(source, own.set(cell, foreseen))
}

/** The first message of a connection also takes back every change that the client holds, its own included. */
export function takeRecords(receiver: Receiver, { beginning, records, answered }: Message): void {
  const { context, prediction } = receiver
  const batches = new Map<Source, Batch>()
  const put = (source: Source, cell: string, record: Uint8Array | undefined): void => {
    batches.set(source, (batches.get(source) ?? new Map()).set(cell, record))
  }
  if (beginning) {
    settleSent(receiver)
    prediction.cells.clear()
    for (const source of use(context, recording).sources.values())
      for (const cell of SENT_TYPES.has(source.type) ? source.records.keys() : []) put(source, cell, undefined)
  }
  for (const { type, name, cell, record } of records) {
    const source = sourceOf(context, type, name)
    const foreseen = prediction.cells.get(source)?.get(cell)
    if (foreseen) foreseen.record = record
    else put(source, cell, record)
  }
  for (const [source, cells] of prediction.cells) {
    for (const [cell, { record, until }] of cells) {
      if (until > answered) continue
      cells.delete(cell)
      put(source, cell, record)
    }
  }
  if (batches.size === 0) return
  for (const type of SENT_TYPES.keys())
    for (const [source, batch] of batches) if (source.type === type) putRecords(source, batch)
}
