// A client takes the server's records in the place of its own. A place that `step` has changed keeps that change until the
// server has answered the input, so where both agree nothing flickers.

import { use } from '../core/features.js'
import { placeOfCell } from '../core/pages.js'
import { type Batch, putRecords, recording, type Source, settleSource, sourceOf } from '../core/records.js'
import type { Foreseen, Prediction, Receiver } from './client-state.js'
import type { Message } from './decode.js'
import { SENT_TYPES } from './sent-types.js'

export function settleSent({ context }: Receiver): void {
  for (const source of use(context, recording).sources.values()) if (SENT_TYPES.has(source.type)) settleSource(source)
}

/** Both sides name their new pages at random, so all the pages of a square wait together. */
export function noteForeseen(prediction: Prediction, source: Source, cell: string, before?: Uint8Array): void {
  const { places, running } = prediction
  if (running === 0 || !SENT_TYPES.has(source.type)) return
  const own = places.get(source) ?? new Map<string, Foreseen>()
  const foreseen = own.get(placeOfCell(cell)) ?? { records: new Map(), until: 0 }
  if (!foreseen.records.has(cell)) foreseen.records.set(cell, before)
  foreseen.until = Math.max(foreseen.until, running)
  places.set(source, own.set(placeOfCell(cell), foreseen))
  prediction.lastChanging = running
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
    prediction.places.clear()
    for (const source of use(context, recording).sources.values())
      for (const cell of SENT_TYPES.has(source.type) ? source.records.keys() : []) put(source, cell, undefined)
  }
  for (const { type, name, cell, record } of records) {
    const source = sourceOf(context, type, name)
    const foreseen = prediction.places.get(source)?.get(placeOfCell(cell))
    if (foreseen) foreseen.records.set(cell, record)
    else put(source, cell, record)
  }
  for (const [source, places] of prediction.places) {
    for (const [place, foreseen] of places) {
      if (foreseen.until > answered) continue
      places.delete(place)
      for (const [cell, record] of foreseen.records) put(source, cell, record)
    }
  }
  if (batches.size === 0) return
  for (const type of SENT_TYPES.keys())
    for (const [source, batch] of batches) if (source.type === type) putRecords(source, batch)
}
