// What players have changed, by place. Every change belongs to a source and to a cell of it, and a cell's changes are one
// record of bytes. A feature owns a source: it marks the cells that change, gives their records and takes others in their
// place. `saveState`, the store and the network read the records, and the feature knows nothing of them.

import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { areSameBytes } from '../util/bytes.js'
import { detailOf, show } from '../util/checks.js'
import type { Context } from './context.js'
import { reportOnce } from './context.js'
import { defineFeature, use } from './features.js'

/** A source is a type and a name: a tile map's, a landscape's kind, a texture's channel, a batch, or '' for the objects. */
export type SourceType =
  | 'tiles'
  | 'heights'
  | 'paint'
  | 'seed'
  | 'felled'
  | 'plants'
  | 'stamps'
  | 'destroyed'
  | 'saved'
  | 'objects'
  | 'shared'
  | 'layers'

/** Records by cell. Undefined stands for a cell that is as the game added it. */
export type Batch = Map<string, Uint8Array | undefined>

export interface Owner {
  /** Marks the cells of the changes that it has only noted so far. */
  collect?(): void
  give(cell: string): Uint8Array | undefined
  /** Has these cells hold these records, and nothing else. `isChange` is false as it begins to own the source. */
  take(batch: Batch, isChange: boolean): void
  /** The ground that a cell's record concerns, or undefined if that is unknown. */
  areaOf?(cell: string): Rectangle | undefined
}

export interface Source {
  readonly ledger: Ledger
  readonly type: SourceType
  readonly name: string
  /** By cell. Without an owner they only lie here, so nothing is lost of a feature that the game has not added. */
  readonly records: Map<string, Uint8Array>
  /** The cells that the owner has changed since it last gave their records. */
  readonly dirty: Set<string>
  owner: Owner | undefined
}

export interface Reader {
  noteRecord(source: Source, cell: string, before?: Uint8Array): void
  /** A cell's record is the same, but its owner may give it another area now. */
  noteArea?(source: Source, cell: string): void
}

export interface Ledger {
  readonly context: Context
  /** By type, a space and name. */
  readonly sources: Map<string, Source>
  readonly readers: Set<Reader>
  /** Its world is a server. */
  isServed: boolean
}

export const recording = /* @__PURE__ */ defineFeature(
  (context): Ledger => ({ context, sources: new Map(), readers: new Set(), isServed: false }),
)

export function sourceOf(context: Context, type: SourceType, name: string): Source {
  const ledger = use(context, recording)
  const id = `${type} ${name}`
  const source = ledger.sources.get(id) ?? {
    ledger,
    type,
    name,
    records: new Map(),
    dirty: new Set(),
    owner: undefined,
  }
  ledger.sources.set(id, source)
  return source
}

/** Returns whether that was another record. */
function setRecord(source: Source, cell: string, record: Uint8Array | undefined): boolean {
  const before = source.records.get(cell)
  if (areSameBytes(before, record)) return false
  if (record) source.records.set(cell, record)
  else source.records.delete(cell)
  for (const reader of source.ledger.readers) reader.noteRecord(source, cell, before)
  return true
}

/** Brings a source's records up to date with its owner. It looks only at the cells that have changed. */
export function settleSource(source: Source): void {
  const { owner, dirty } = source
  owner?.collect?.()
  if (!owner || dirty.size === 0) return
  for (const cell of dirty) {
    dirty.delete(cell)
    setRecord(source, cell, owner.give(cell))
  }
}

/** Puts records in the place of what their cells hold. The owner is given only those that differ. */
export function putRecords(source: Source, batch: Batch): void {
  const changed: Batch = new Map()
  settleSource(source)
  for (const [cell, record] of batch) if (setRecord(source, cell, record)) changed.set(cell, record)
  if (changed.size > 0) source.owner?.take(changed, true)
}

export function noteArea(source: Source, cell: string): void {
  for (const reader of source.ledger.readers) reader.noteArea?.(source, cell)
}

export function claimSource(source: Source, owner: Owner): void {
  source.owner = owner
  if (source.records.size > 0) owner.take(new Map(source.records), false)
  for (const cell of source.records.keys()) noteArea(source, cell)
}

/** Its records stay, for a save and for the next owner. */
export function releaseSource(source: Source): void {
  settleSource(source)
  source.owner = undefined
}

/** Reports what of a save does not fit, once for each world. */
export function reportUnfit(context: Context, problem: string): void {
  reportOnce(context, 'save', problem)
}

/** Reads each record of a batch. One that cannot be read is reported and left out, and stays in its source. */
export function readBatch<Value>(
  source: Source,
  batch: ReadonlyMap<string, Uint8Array | undefined>,
  read: (cell: string, record: Uint8Array | undefined) => Value,
): Value[] {
  const values: Value[] = []
  for (const [cell, record] of batch) {
    try {
      values.push(read(cell, record))
    } catch (error) {
      const what = `the record ${cell} of the ${source.type} ${show(source.name)}`
      reportUnfit(source.ledger.context, `${what} cannot be read, and is left as it is: ${detailOf(error)}`)
    }
  }
  return values
}
