import type { World } from 'bitecs'
import { checkFunction, checkOptions, refuse, show } from '../spatial/checks.js'
import { stateOf, type WorldState } from './state.js'
import { BLOCKED, FAILED, loosened, moveTo, TO_LOAD, TO_SPAWN, ticketsIn } from './tickets.js'
import type { Kind } from './types.js'

export interface KindRecord {
  readonly name: string
  /** Its own definition, or else that of '*'. */
  definition: Kind | undefined
  ownDefinition: boolean
  /** What its `load` has returned so far. While that is values only, it needs no load slot. */
  returns: 'nothing yet' | 'values' | 'promises'
  /** Set once it has been reported as undefined. */
  missing: Error | undefined
}

export interface Kinds {
  readonly list: KindRecord[]
  readonly indices: Map<string, number>
  fallback: Kind | undefined
}

/** A row holds its kind in 16 bits. */
const KIND_LIMIT = 65536
const HOOKS = ['assetKey', 'load', 'spawn', 'contents', 'save', 'despawn', 'release'] as const

export const createKinds = (): Kinds => ({ list: [], indices: new Map(), fallback: undefined })

export function kindIndex({ kinds }: WorldState, name: string): number {
  const known = kinds.indices.get(name)
  if (known !== undefined) return known
  if (typeof name !== 'string') refuse('a kind', name, 'a string')
  if (kinds.list.length === KIND_LIMIT) {
    throw new Error(
      `nearlands: kind ${show(name)} is one more than the ${KIND_LIMIT} allowed. Put what varies in data.`,
    )
  }
  kinds.indices.set(name, kinds.list.length)
  kinds.list.push({
    name,
    definition: kinds.fallback,
    ownDefinition: false,
    returns: 'nothing yet',
    missing: undefined,
  })
  return kinds.list.length - 1
}

export const kindOfRow = ({ kinds, rows }: WorldState, row: number): KindRecord => kinds.list[rows.kinds[row]]

export const queueFor = (kind: KindRecord): number => (kind.definition?.load ? TO_LOAD : TO_SPAWN)

/** Says how objects of one kind load, spawn and go. The name '*' takes every kind that has no definition of its own. */
export function defineKind<Asset = undefined, Data = unknown, Saved = unknown>(
  world: World,
  name: string,
  definition: Kind<Asset, Data, Saved>,
): void {
  const state = stateOf(world)
  const { kinds, tickets } = state
  checkOptions(`kind ${show(name)}`, definition, [...HOOKS, 'moves'])
  for (const hook of HOOKS) {
    if (hook === 'spawn' || definition[hook] !== undefined) checkFunction(`${hook} of ${show(name)}`, definition[hook])
  }
  const record = kinds.list[kindIndex(state, name)]
  if (record.ownDefinition) throw new Error(`nearlands: kind ${show(name)} is defined already. Define each kind once.`)
  record.ownDefinition = true
  record.definition = definition as Kind
  record.returns = 'nothing yet'
  if (name === '*') {
    kinds.fallback = record.definition
    for (const other of kinds.list) other.definition ??= kinds.fallback
  }
  // What waited for a slot as '*' may need none now.
  for (const ticket of ticketsIn(tickets, BLOCKED)) {
    if (kindOfRow(state, tickets.rows[ticket]) === record) moveTo(tickets, ticket, queueFor(record))
  }
  loosened(tickets, FAILED)
  for (const ticket of ticketsIn(tickets, FAILED)) {
    const kind = kindOfRow(state, tickets.rows[ticket])
    if (!kind.definition || !kind.missing || tickets.errors[ticket] !== kind.missing) continue
    tickets.errors[ticket] = undefined
    moveTo(tickets, ticket, queueFor(kind))
    state.refresh.ranksStale = true
  }
}
