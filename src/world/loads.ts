// One Load stands for one asset: its tries, its users and its release.

import type { KindRecord } from './kinds.js'
import { endLive, type Live } from './lives.js'
import { rankTicket } from './queue.js'
import { report, reportRejection, type WorldState } from './state.js'
import { moveTo, READY } from './tickets.js'
import type { Key, Kind, StreamObject } from './types.js'

export interface Load {
  /** Undefined for an asset that is not shared. */
  readonly key: Key | undefined
  /** The kind and the object that began it. They get its `release` too. */
  readonly record: KindRecord
  readonly kind: Kind
  readonly object: StreamObject
  readonly users: Set<Live>
  status: 'trying' | 'waiting' | 'loaded' | 'over'
  attempts: number
  controller: AbortController | undefined
  /** Whether the latest try gave an asset. */
  resolved: boolean
  asset: unknown
  error: unknown
  retryAt: number
}

export interface Loads {
  /** Promises that have not settled, aborted ones included. */
  inFlight: number
  readonly shared: Map<Key, Load>
  /** Promises only leave their result here: hooks run in the game's own calls. */
  readonly settled: Load[]
  readonly waiting: Load[]
  /** Loads whose last user has left. */
  readonly unwanted: Load[]
  readonly unwantedShared: Load[]
  /** A load began that may spare BLOCKED tickets their wait. */
  mayUnblock: boolean
}

export const createLoads = (): Loads => ({
  inFlight: 0,
  shared: new Map(),
  settled: [],
  waiting: [],
  unwanted: [],
  unwantedShared: [],
  mayUnblock: false,
})

export function createLoad({ loads }: WorldState, key: Key | undefined, record: KindRecord, live: Live): Load {
  const load: Load = {
    key,
    record,
    kind: live.kind,
    object: live.object,
    users: new Set(),
    status: 'trying',
    attempts: 0,
    controller: undefined,
    resolved: false,
    asset: undefined,
    error: undefined,
    retryAt: 0,
  }
  if (key !== undefined) {
    loads.shared.set(key, load)
    loads.mayUnblock = true
  }
  return load
}

export function joinLoad(state: WorldState, live: Live, load: Load): void {
  live.load = load
  load.users.add(live)
  if (load.status === 'loaded') makeReady(state, live)
}

export function leaveLoad({ loads }: WorldState, live: Live): void {
  const { load } = live
  live.load = undefined
  if (!load?.users.delete(live) || load.users.size > 0) return
  if (load.key === undefined) loads.unwanted.push(load)
  else loads.unwantedShared.push(load)
}

export function canLoadNow({ loads, limits }: WorldState, record: KindRecord): boolean {
  return loads.inFlight < limits.budget.loads || record.returns === 'values'
}

function makeReady(state: WorldState, live: Live): void {
  if (!live.ticket) return
  rankTicket(state, live.ticket)
  moveTo(state.tickets, live.ticket, READY)
}

function noteResult(state: WorldState, load: Load, resolved: boolean, result: unknown): void {
  load.resolved = resolved
  load.controller = undefined
  if (resolved) load.asset = result
  else {
    load.error = result
    load.retryAt = state.settings.now() + state.limits.retry.ms * 2 ** Math.min(load.attempts - 1, 64)
  }
}

export function tryLoad(state: WorldState, load: Load): void {
  const { loads } = state
  load.status = 'trying'
  load.attempts++
  load.controller = new AbortController()
  try {
    const result = load.kind.load?.(load.object, load.controller.signal)
    if (typeof (result as PromiseLike<unknown> | undefined)?.then === 'function') {
      load.record.returns = 'promises'
      loads.inFlight++
      const settle = (resolved: boolean) => (value: unknown) => {
        loads.inFlight--
        noteResult(state, load, resolved, value)
        if (!state.detached) loads.settled.push(load)
        else if (resolved) release(state, load)
      }
      Promise.resolve(result).then(settle(true), settle(false))
      return
    }
    if (load.record.returns === 'nothing yet') {
      load.record.returns = 'values'
      loads.mayUnblock = true
    }
    noteResult(state, load, true, result)
  } catch (error) {
    noteResult(state, load, false, error)
  }
  actOnResult(state, load)
}

function actOnResult(state: WorldState, load: Load): void {
  if (load.status === 'over') {
    if (load.resolved) release(state, load)
  } else if (load.resolved) {
    load.status = 'loaded'
    for (const live of load.users) makeReady(state, live)
  } else if (load.attempts < state.limits.retry.attempts) {
    load.status = 'waiting'
    state.loads.waiting.push(load)
  } else {
    close(state, load)
    for (const live of load.users) endLive(state, live, load)
    report(state, load.error, load.object)
  }
}

export function takeSettledLoads(state: WorldState): void {
  const { settled } = state.loads
  for (let i = 0; i < settled.length; i++) actOnResult(state, settled[i])
  settled.length = 0
}

/** Tries again one load whose wait is over. Returns whether there was one. */
export function retryNext(state: WorldState, now: number): boolean {
  const { waiting } = state.loads
  for (let i = 0; i < waiting.length; i++) {
    const load = waiting[i]
    if (load.retryAt > now || load.users.size === 0 || !canLoadNow(state, load.record)) continue
    waiting.splice(i, 1)
    tryLoad(state, load)
    return true
  }
  return false
}

function release(state: WorldState, load: Load): void {
  try {
    reportRejection(state, load.kind.release?.(load.asset, load.object), load.object)
  } catch (error) {
    report(state, error, load.object)
  }
}

function close({ loads }: WorldState, load: Load): void {
  load.status = 'over'
  if (load.key !== undefined) loads.shared.delete(load.key)
}

/** Releases or aborts each load that still has no user. */
export function dropUnwantedLoads(state: WorldState, keepShared: boolean): void {
  const { unwanted, unwantedShared, waiting } = state.loads
  for (;;) {
    const load = unwanted.pop() ?? (keepShared ? undefined : unwantedShared.pop())
    if (!load) return
    const { status } = load
    if (load.users.size > 0 || status === 'over') continue
    close(state, load)
    if (status === 'loaded') release(state, load)
    else if (status === 'waiting') waiting.splice(waiting.indexOf(load), 1)
    else load.controller?.abort()
  }
}
