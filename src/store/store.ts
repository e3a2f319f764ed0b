// The store: it reads all records as a world begins, and from then on writes those that have changed.

import type { World } from 'bitecs'
import { streamingOf } from '../api/streaming.js'
import { type Context, complain, contextOf, report, wasReset } from '../core/context.js'
import { defineFeature, peek, use } from '../core/features.js'
import { withHooks } from '../core/hooks.js'
import {
  type Batch,
  type Ledger,
  putRecords,
  type Reader,
  recording,
  type Source,
  settleSource,
  sourceOf,
} from '../core/records.js'
import { saveSpawned } from '../features/objects/despawn.js'
import { switching } from '../features/objects/parts/layers.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import type { Streaming } from '../features/objects/state.js'
import { jsonToBytes } from '../util/bytes.js'
import { checkOptions, refuse, show } from '../util/checks.js'
import { misuse, NearlandsError } from '../util/error.js'
import {
  type Database,
  ENCODINGS,
  type LetGo,
  type Operation,
  openAlone,
  refuseStore,
  reopen,
  rootCauseOf,
} from './database.js'
import {
  DAMAGED_PREFIX,
  END_OF_KEYS,
  FIRST_KEY,
  keyOfEntry,
  readEntry,
  STORE_VERSION,
  STORED_TYPES,
  VERSION_KEY,
  valueOfEntry,
} from './entries.js'
import { applyOperations, DAMAGED_JOURNAL_KEY, JOURNAL_KEY, journalOf, readJournal } from './journal.js'

export interface StoreOptions {
  /** Real milliseconds between two flushes. With Infinity only `flushStore` and a hidden page flush. Default 1,000. */
  everyMs?: number
}

interface Store {
  readonly streaming: Streaming
  readonly ledger: Ledger
  readonly database: Database
  /** The cells whose records differ from the database's. */
  unwritten: Map<Source, Set<string>>
  /** By key: the values that could not be read. */
  readonly damaged: Map<string, Uint8Array>
  hasVersion: boolean
  /** The database may have a journal, which the next batch deletes. */
  hasJournal: boolean
  /** The writes of the journal that the store opened with, until a batch has made them. */
  leftOver: readonly Operation[]
  /** The batch under way. */
  inFlight: readonly Operation[]
  /** The write under way, which never rejects; and the one that waits for it. */
  writing: Promise<unknown> | undefined
  next: Promise<void> | undefined
  hasFailed: boolean
}

/** A timer cannot wait longer. */
const MOST_MS = 2 ** 31 - 1

const storing = /* @__PURE__ */ defineFeature((): { opening?: Promise<unknown>; store?: Store } => ({}))

function noteUnwritten({ unwritten }: Store, source: Source, cell: string): void {
  if (STORED_TYPES.includes(source.type)) unwritten.set(source, (unwritten.get(source) ?? new Set<string>()).add(cell))
}

function settleAll({ ledger }: Store): void {
  for (const source of ledger.sources.values()) if (STORED_TYPES.includes(source.type)) settleSource(source)
}

function operationsFor({ damaged, hasVersion, leftOver }: Store, cells: Store['unwritten']): Operation[] {
  const operations = [...leftOver]
  for (const [{ type, name, records }, own] of cells) {
    for (const cell of own) {
      const key = keyOfEntry(type, name, cell)
      const record = records.get(cell)
      const old = damaged.get(key)
      if (old) operations.push({ type: 'put', key: `${DAMAGED_PREFIX}${key}`, value: old })
      operations.push(record ? { type: 'put', key, value: valueOfEntry(key, record) } : { type: 'del', key })
    }
  }
  if (operations.length > 0 && !hasVersion)
    operations.push({ type: 'put', key: VERSION_KEY, value: jsonToBytes(STORE_VERSION) })
  return operations
}

/** Moves every change so far into `unwritten`. A detached world has already done so. */
function collectChanges(store: Store): void {
  const { streaming } = store
  const { context } = streaming
  if (!context.detached && !wasReset(context)) withHooks(context, saveSpawned, streaming)
  if (!context.detached) withHooks(context, settleAll, store)
}

/** One batch, of all that has changed, as it stands at this moment. */
async function write(store: Store): Promise<void> {
  const { streaming, database } = store
  const { context } = streaming
  let cells: Store['unwritten'] = new Map()
  let hadJournal = false
  try {
    if (store.hasFailed) await reopen(database)
    store.hasFailed = false
    collectChanges(store)
    cells = store.unwritten
    store.unwritten = new Map()
    hadJournal = store.hasJournal
    store.hasJournal = false
    const operations = operationsFor(store, cells)
    if (hadJournal) operations.push({ type: 'del', key: JOURNAL_KEY })
    if (operations.length === 0) return
    store.inFlight = operations
    await database.batch(operations, { ...ENCODINGS, sync: true })
    store.hasVersion ||= cells.size > 0
    store.leftOver = []
  } catch (cause) {
    // A database that the game has closed stays closed.
    store.hasFailed ||= (cause as { code?: string })?.code !== 'LEVEL_DATABASE_NOT_OPEN'
    for (const [source, own] of cells) for (const cell of own) noteUnwritten(store, source, cell)
    store.hasJournal ||= hadJournal
    const error = new NearlandsError(
      'save',
      `the store could not be written (${rootCauseOf(cause)}). The changes wait for the next flush`,
      { cause },
    )
    report(context, error)
    throw error
  }
}

function startWrite(store: Store): Promise<void> {
  const result = write(store)
  const end = (): void => {
    store.writing = undefined
    store.inFlight = []
  }
  store.next = undefined
  store.writing = result.then(end, end)
  return result
}

/** Writes follow each other, so a later one never lands without an earlier. Inside a hook it waits for the update to end. */
function flush(store: Store): Promise<void> {
  if (!store.writing && !store.next && store.streaming.context.depth === 0) return startWrite(store)
  store.next ??= Promise.resolve(store.writing).then(() => startWrite(store))
  return store.next
}

/** A failure has gone to `onError`. */
const flushQuietly = (store: Store): Promise<void> => flush(store).catch(() => {})

/** A page may end before its next flush does, and take the batch under way with it. */
function writeJournal(store: Store): void {
  const underWay = store.inFlight.filter(({ key }) => key !== JOURNAL_KEY)
  const operations = [...underWay, ...operationsFor(store, store.unwritten)]
  if (operations.length === 0) return
  store.hasJournal = true
  // LevelDB may write it after the flush that was to delete it. If it fails, so does that flush, which reports it.
  const noteJournal = (): void => {
    store.hasJournal = true
  }
  store.database.batch([journalOf(operations)], { ...ENCODINGS, sync: true }).then(noteJournal, noteJournal)
}

function checkVersion(value: Uint8Array | undefined): void {
  const text = value ? new TextDecoder().decode(value) : `${STORE_VERSION}`
  if (!/^[1-9]\d*$/.test(text)) refuseStore(`it is damaged (its version is ${show(text)})`)
  if (+text > STORE_VERSION) refuseStore(`its version is ${text}, newer than ${STORE_VERSION}; upgrade nearlands`)
}

function reportDamage(context: Context, key: string): void {
  const problem = `the store's entry ${key} is damaged, so its changes are missing`
  complain(context, 'save', `${problem}. It is kept, and the rest has opened`)
}

/** The store's records stand over the world's. What only the world has is written by the first flush. */
function takeEntries(store: Store, entries: [string, Uint8Array][]): void {
  const { streaming, ledger, damaged } = store
  const { context } = streaming
  const batches = new Map<Source, Batch>()
  for (const [key, value] of entries) {
    if (key === VERSION_KEY || key === JOURNAL_KEY || key.startsWith(DAMAGED_PREFIX)) continue
    const entry = readEntry(key, value)
    if (entry) {
      const source = sourceOf(context, entry.type, entry.name)
      batches.set(source, (batches.get(source) ?? new Map()).set(entry.cell, entry.record))
    } else damaged.set(key, value)
  }
  settleAll(store)
  for (const source of ledger.sources.values())
    for (const cell of source.records.keys()) if (!batches.get(source)?.has(cell)) noteUnwritten(store, source, cell)
  const taken = new Map(batches)
  const reader: Reader = {
    noteRecord(source, cell) {
      const isFromStore = taken.get(source)?.has(cell) && taken.get(source)?.get(cell) === source.records.get(cell)
      if (!isFromStore) noteUnwritten(store, source, cell)
    },
  }
  ledger.readers.add(reader)
  for (const type of STORED_TYPES)
    for (const [source, batch] of batches) if (source.type === type) putRecords(source, batch)
  taken.clear()
  for (const key of damaged.keys()) reportDamage(context, key)
  streaming.parts.tileMaps?.noteLoaded()
}

/** Flushes by the clock, when a page is hidden, and a last time as the world is detached. */
function keepFlushing(store: Store, everyMs: number, letGo: LetGo): void {
  const { context } = store.streaming
  const timer = everyMs < Infinity ? setInterval(() => flushQuietly(store), Math.min(everyMs, MOST_MS)) : undefined
  // In Node, a store alone does not keep the process running.
  ;(timer as { unref?(): void } | undefined)?.unref?.()
  const listening = new AbortController()
  const flushIfHidden = (): void => {
    if (document.visibilityState !== 'hidden') return
    collectChanges(store)
    writeJournal(store)
    flushQuietly(store)
  }
  // On the window, so that it comes after the game's own listeners on the document, which may save more.
  globalThis.document?.defaultView?.addEventListener('visibilitychange', flushIfHidden, { signal: listening.signal })
  // After the objects have despawned and so been saved, and before any feature has ended.
  context.beforeDetach.push(() => {
    clearInterval(timer)
    listening.abort()
    settleAll(store)
    if (globalThis.document) writeJournal(store)
    letGo(flushQuietly(store))
  })
}

function checkUnspawned({ entities, context }: Streaming): void {
  if (context.detached) refuseStore('its world was detached meanwhile')
  if (entities.hasSpawned) refuseStore('this world has spawned objects; await attachStore before the first update')
}

const valueIn = (entries: [string, Uint8Array][], wanted: string): Uint8Array | undefined =>
  entries.findLast(([key]) => key === wanted)?.[1]

async function openStore(streaming: Streaming, database: Database, everyMs: number): Promise<Store> {
  const { context } = streaming
  const letGo = await openAlone(database)
  try {
    const reading = database.iterator({ ...ENCODINGS, gte: FIRST_KEY, lt: END_OF_KEYS }).all()
    const stored = (await reading.catch((error) => refuseStore(rootCauseOf(error), error))) as [string, Uint8Array][]
    const version = valueIn(stored, VERSION_KEY)
    checkVersion(version)
    const journal = valueIn(stored, JOURNAL_KEY)
    const leftOver = journal ? readJournal(journal) : []
    const entries = applyOperations(stored, leftOver)
    checkUnspawned(streaming)
    use(context, recordingObjects)
    use(context, switching)
    const store: Store = {
      streaming,
      ledger: use(context, recording),
      database,
      unwritten: new Map(),
      damaged: new Map(),
      hasVersion: version !== undefined,
      hasJournal: journal !== undefined,
      leftOver,
      inFlight: [],
      writing: undefined,
      next: undefined,
      hasFailed: false,
    }
    withHooks(context, () => takeEntries(store, entries), undefined)
    if (leftOver.some(({ key }) => key === DAMAGED_JOURNAL_KEY)) reportDamage(context, JOURNAL_KEY)
    keepFlushing(store, everyMs, letGo)
    return store
  } catch (error) {
    letGo(Promise.resolve())
    throw error
  }
}

/** Opens the world that a database holds, and keeps every change in it from then on. Await it before anything has spawned. */
export async function attachStore(world: World, database: Database, options: StoreOptions = {}): Promise<void> {
  const streaming = streamingOf(world)
  const state = use(streaming.context, storing)
  checkOptions('attachStore', options, ['everyMs'])
  const { everyMs = 1000 } = options
  if (!(typeof everyMs === 'number' && everyMs > 0)) refuse('everyMs', everyMs, 'a number above 0, or Infinity')
  if (typeof database?.batch !== 'function' || typeof database.iterator !== 'function')
    refuse('database', database, "an abstract-level database, such as new Level('farm')")
  if (state.opening) misuse('this world has a store already. Call attachStore once')
  checkUnspawned(streaming)
  const opening = openStore(streaming, database, everyMs)
  state.opening = opening
  try {
    state.store = await opening
  } catch (error) {
    state.opening = undefined
    throw error
  }
}

/** Resolves once every change so far is on disk. It rejects if the write fails, and the changes then wait for the next. */
export async function flushStore(world: World): Promise<void> {
  const store = peek(contextOf(world), storing)?.store
  await flush(store ?? misuse('this world has no store. Await attachStore(world, database) first'))
}
