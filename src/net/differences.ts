// The server's record of how the world differs: pieces of the land and the maps in a tree, and a log of what concerns everyone.

import { type Change, observingChanges } from '../core/changes.js'
import { use } from '../core/features.js'
import type { Key } from '../core/objects.js'
import { type Holder, keeping, noParts, type Piece } from '../core/saved-parts.js'
import type { Streaming } from '../features/objects/state.js'
import { acrossAxis, UNBOUNDED } from '../kernels/spatial/axes.js'
import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { boxOver, EVERYWHERE, groundUnder, touches } from '../kernels/spatial/rectangle.js'
import { SpatialTree } from '../kernels/spatial/spatial-tree.js'
import { cursorOver, KEY_DESTROYED, KEY_FREED, PIECE, writeCount, writeText } from './bytes.js'

/** One record of a message, as it stands now. */
export interface Entry {
  readonly version: number
  readonly bytes: Uint8Array
  /** It only undoes an earlier one, so a client that never had that does without it. */
  readonly undoes: boolean
}

interface KnownPiece {
  readonly at: Piece['at']
  area: Rectangle | undefined
  text: string
  /** Its id in the tree, or -1. */
  readonly id: number
}

interface KnownHolder {
  state: unknown
  eid: number
  readonly pieces: Map<string, KnownPiece>
}

export interface Differences {
  readonly streaming: Streaming
  readonly holders: Map<string, KnownHolder>
  /** Of the pieces with an area, by their ids in the tree. */
  readonly tree: SpatialTree
  readonly local: { entry: Entry; box: Float64Array }[]
  /** The rest, oldest first; and by name the latest of each. */
  log: Entry[]
  readonly latest: Map<string, Entry>
  /** A client that has seen the log only up to an earlier version has missed something, and starts afresh. */
  forgottenUpTo: number
  version: number
  readonly changes: Change[]
  readonly changedKeys: Set<Key>
}

export function createDifferences(streaming: Streaming): Differences {
  const { context, parts } = streaming
  const differences: Differences = {
    streaming,
    holders: new Map(),
    tree: new SpatialTree({ up: context.settings.up }),
    local: [],
    log: [],
    latest: new Map(),
    forgottenUpTo: 0,
    version: 0,
    changes: [],
    changedKeys: new Set(streaming.differences.destroyed),
  }
  use(context, observingChanges).observers.add({ hear: (change) => void differences.changes.push(change) })
  parts.server = { noteKey: (key) => differences.changedKeys.add(key) }
  return differences
}

function entryOf(differences: Differences, code: number, text: string, undoes: boolean): Entry {
  const out = cursorOver(new Uint8Array(text.length + 8))
  writeCount(out, code)
  writeText(out, text)
  return { version: ++differences.version, bytes: out.bytes.subarray(0, out.at), undoes }
}

/** The log is cut down once it holds this many entries more than twice those that count. */
const LOG_SLACK = 1024

function addToLog(differences: Differences, name: string, entry: Entry): void {
  const { latest } = differences
  if (entry.undoes && !latest.delete(name)) return
  if (!entry.undoes) latest.set(name, entry)
  differences.log.push(entry)
}

/** Run it after the clients were served, so that only one that is behind has to start afresh. */
export function trimLog(differences: Differences): void {
  const { log, latest } = differences
  if (log.length < latest.size * 2 + LOG_SLACK) return
  differences.forgottenUpTo = log.findLast(({ undoes }) => undoes)?.version ?? differences.forgottenUpTo
  differences.log = [...latest.values()].sort((a, b) => a.version - b.version)
}

function boxOf({ streaming }: Differences, area: Rectangle): Float64Array {
  return Float64Array.from(boxOver(area, acrossAxis(streaming.context.settings.up), UNBOUNDED / 2))
}

/** Without `write`, the piece is empty now. */
function record(
  differences: Differences,
  holder: Holder,
  known: KnownHolder,
  { at, area, write }: Partial<Piece>,
): void {
  const { local, tree } = differences
  const parts = noParts()
  write?.(parts)
  const filled = Object.entries(parts).filter(([, list]) => list.length > 0)
  const text = JSON.stringify({ type: holder.type, name: holder.name, at, ...Object.fromEntries(filled) })
  const name = JSON.stringify(at)
  const piece = known.pieces.get(name) ?? { at: at as Piece['at'], area, text: '', id: area ? local.length : -1 }
  if (piece.text === text) return
  const entry = entryOf(differences, PIECE, text, !write)
  known.pieces.set(name, Object.assign(piece, { text, area }))
  if (area) {
    local[piece.id] = { entry, box: boxOf(differences, area) }
    tree.remove(piece.id)
    tree.insert(piece.id, local[piece.id].box)
  } else {
    addToLog(differences, `${holder.name} ${name}`, entry)
    if (!write) known.pieces.delete(name)
  }
}

function rescan(differences: Differences, holder: Holder, known: KnownHolder, areas: Rectangle[]): void {
  const hasChanged = (area: Rectangle | undefined): boolean => !area || areas.some((other) => touches(other, area))
  const pieces = holder.pieces().filter(({ area }) => hasChanged(area))
  const present = new Set(pieces.map(({ at }) => JSON.stringify(at)))
  for (const [name, { at, area }] of known.pieces)
    if (!present.has(name) && hasChanged(area)) record(differences, holder, known, { at, area })
  for (const piece of pieces)
    if (piece.area || !known.pieces.has(JSON.stringify(piece.at))) record(differences, holder, known, piece)
}

/** Encodes what has changed since the last tick. */
export function catchUp(differences: Differences): void {
  const { streaming, holders, changes, changedKeys, latest } = differences
  const across = acrossAxis(streaming.context.settings.up)
  for (const holder of use(streaming.context, keeping).keepers.flatMap((keeper) => keeper.holders())) {
    const name = `${holder.type} ${holder.name}`
    const known = holders.get(name) ?? { state: undefined, eid: 0, pieces: new Map() }
    const own = changes.filter(({ type, entity }) => type === holder.type && entity === holder.eid)
    const isSame = known.state === holder.state && known.eid === holder.eid
    const areas = isSame ? own.map(({ box }) => groundUnder(box, across)) : [EVERYWHERE]
    holders.set(name, Object.assign(known, { state: holder.state, eid: holder.eid }))
    if (areas.length > 0) rescan(differences, holder, known, areas)
  }
  changes.length = 0
  for (const key of changedKeys) {
    const [text, destroyed] = [JSON.stringify(key), streaming.differences.destroyed.has(key)]
    if (destroyed !== latest.has(text))
      addToLog(differences, text, entryOf(differences, destroyed ? KEY_DESTROYED : KEY_FREED, text, !destroyed))
  }
  changedKeys.clear()
}
