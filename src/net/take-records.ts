// A client takes the server's records in the place of its own.

import type { Context } from '../core/context.js'
import { use } from '../core/features.js'
import { type Batch, putRecords, recording, type Source, settleSource, sourceOf } from '../core/records.js'
import type { Message } from './decode.js'
import { SENT_TYPES } from './sent-types.js'

/** The first message of a connection also takes back every change that the client holds, its own included. */
export function takeRecords(context: Context, { beginning, records }: Message): void {
  const batches = new Map<Source, Batch>()
  if (beginning !== undefined) {
    for (const source of use(context, recording).sources.values()) {
      if (!SENT_TYPES.has(source.type)) continue
      settleSource(source)
      batches.set(source, new Map(Array.from(source.records.keys(), (cell) => [cell, undefined])))
    }
  }
  for (const { type, name, cell, record } of records) {
    const source = sourceOf(context, type, name)
    batches.set(source, (batches.get(source) ?? new Map()).set(cell, record))
  }
  if (batches.size === 0) return
  for (const type of SENT_TYPES.keys())
    for (const [source, batch] of batches) if (source.type === type) putRecords(source, batch)
}
