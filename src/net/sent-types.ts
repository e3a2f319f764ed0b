// The records that a server sends. What `save` returns, the objects of other kinds and the layers' switches stay with it.

import type { SourceType } from '../core/records.js'
import { readDestroyedRecord, readObjectRecord } from '../features/objects/parts/object-records.js'
import { readFelledRecord, readPlantRecord, readSeedRecord } from '../kernels/clusters/records.js'
import { readEditRecord, readStampRecord } from '../kernels/terrain/records.js'
import { readTileCell, readTileRecord } from '../kernels/tiles/records.js'

/** In the order in which a client takes them, each with its reader, which throws the cause of any damage. */
export const SENT_TYPES = new Map<SourceType, (cell: string, record: Uint8Array | undefined) => unknown>([
  ['stamps', readStampRecord],
  ['heights', readEditRecord],
  ['paint', readEditRecord],
  ['seed', readSeedRecord],
  ['felled', readFelledRecord],
  ['plants', readPlantRecord],
  ['tiles', (cell, record) => [readTileCell(cell), record && readTileRecord(record, () => 0)]],
  ['destroyed', readDestroyedRecord],
  ['shared', readObjectRecord],
])
