// One Load stands for one asset: its tries, its users and its release. All that loads shares the slots.

import { type Context, report, timeOf } from '../../core/context.js'
import { defineFeature } from '../../core/features.js'
import type { Key, StreamObject } from '../../core/objects.js'
import { NearlandsError, retryAfterOf } from '../../util/error.js'
import { addTimer, type Timed, takeDue } from './timers.js'

/** What one sort of load has of the slots. */
export interface Quota {
  held: number
  /** Tells who began to wait for a slot first; 0 while it does not wait. */
  since: number
}

/** What a source of loads has returned so far. While that is values only, it needs no slot. */
export interface Source {
  returns: 'nothing yet' | 'values' | 'promises'
  /** Its loads count against `cache.bytes`, and so wait for room. */
  weighs: boolean
  readonly quota: Quota
}

/** How one load is done, and who hears of its end. Unless it is eager, these run only inside a call of the game's. */
export interface Job<User> {
  readonly source: Source
  /** What `onError` gets beside an error. */
  readonly object: StreamObject | undefined
  /** Given, it needs no update: `run` takes up each result, and `waits` hears of each wait before a retry. */
  readonly eager?: { run(work?: () => void): void; waits(ms: number): void }
  /** Its failure is not reported. */
  readonly quiet?: boolean
  start(signal: AbortSignal): unknown
  bytes?(asset: unknown): number
  loaded(user: User): void
  failed(user: User, error: unknown): void
  release(asset: unknown): void
}

export interface Load<User = unknown> extends Timed {
  /** Undefined for an asset that is not shared. */
  readonly key: Key | undefined
  readonly job: Job<User>
  readonly users: Set<User>
  status: 'trying' | 'waiting' | 'loaded' | 'over'
  /** Its tries that have not settled. All but the latest have stalled. */
  readonly running: Attempt[]
  attempts: number
  asset: unknown
  bytes: number
  error: unknown
}

interface Attempt {
  readonly load: Load
  readonly number: number
  readonly controller: AbortController
  startedAt: number
  resolved: boolean
  result: unknown
}

export interface Loads {
  readonly context: Context
  /** Promises that have not settled, aborted and stalled ones included. */
  inFlight: number
  /** Those of them that hold a slot, oldest first. */
  readonly slots: Set<Attempt>
  /** The first is that of all objects. */
  readonly quotas: Quota[]
  /** Of all assets and tiles that are held. */
  bytes: number
  readonly shared: Map<Key, Load>
  /** Promises only leave their result here. */
  readonly settled: Attempt[]
  /** Loads that wait for their next try: for its time, and then for a slot. Those that have ended are skipped later. */
  readonly timers: Load[]
  readonly due: Load[]
  /** Those that are due, and wait for room. */
  readonly roomless: Load[]
  waiting: number
  serial: number
  /** Loads whose last user has left. */
  readonly unwanted: Load[]
  readonly unwantedShared: Load[]
}

export const loading = defineFeature((context): Loads => {
  const loads: Loads = {
    context,
    inFlight: 0,
    slots: new Set(),
    quotas: [{ held: 0, since: 0 }],
    bytes: 0,
    shared: new Map(),
    settled: [],
    timers: [],
    due: [],
    roomless: [],
    waiting: 0,
    serial: 0,
    unwanted: [],
    unwantedShared: [],
  }
  context.afterHooks.push((frameGoesOn) => dropUnwantedLoads(loads, frameGoesOn))
  context.teardown.push(() => {
    dropUnwantedLoads(loads, false)
    takeResults(loads)
  })
  return loads
})

export function createLoad<User>(loads: Loads, key: Key | undefined, job: Job<User>): Load<User> {
  const load: Load<User> = {
    key,
    job,
    users: new Set(),
    status: 'trying',
    running: [],
    attempts: 0,
    asset: undefined,
    bytes: 0,
    error: undefined,
    dueAt: 0,
    serial: 0,
  }
  if (key !== undefined) loads.shared.set(key, load)
  return load
}

export function leaveLoad<User>(loads: Loads, load: Load<User> | undefined, user: User): void {
  if (!load?.users.delete(user) || load.users.size > 0) return
  ;(load.key === undefined ? loads.unwanted : loads.unwantedShared).push(load)
}

/** Notes whether a sort has loads that found no slot. */
export function setWaiting(loads: Loads, quota: Quota, waits: boolean): void {
  quota.since = waits ? quota.since || ++loads.serial : 0
}

/** Each sort that has waited longer is left its quota of slots, up to a quarter of them, so that none starves. */
export function hasSlot({ slots, quotas, context }: Loads, own: Quota): boolean {
  const { loads } = context.limits.budget
  const fair = Math.ceil(loads / Math.max(quotas.length, 4))
  let reserved = 0
  for (let i = 0; i < quotas.length; i++) {
    const { since, held } = quotas[i]
    if (since && (!own.since || since < own.since)) reserved += Math.max(fair - held, 0)
  }
  return slots.size + reserved < loads || loads === Infinity
}

export const isFull = ({ bytes, context }: Loads): boolean => bytes > context.limits.cache.bytes

export const lacksRoom = (loads: Loads, source: Source): boolean => source.weighs && isFull(loads)

export const canLoadNow = (loads: Loads, source: Source): boolean =>
  (source.returns === 'values' || hasSlot(loads, source.quota)) && !lacksRoom(loads, source)

export const isThenable = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === 'function'

/** Like `then`, but at once for a value that is no promise: a source that returns values needs no slot. */
export function whenReady<Value, Result>(
  value: Value | PromiseLike<Value>,
  next: (value: Value) => Result | Promise<Result>,
): Result | Promise<Result> {
  return isThenable(value) ? Promise.resolve(value as PromiseLike<Value>).then(next) : next(value)
}

export function tryLoad(loads: Loads, load: Load): void {
  const { context } = loads
  const { source } = load.job
  const controller = new AbortController()
  const attempt: Attempt = {
    load,
    number: ++load.attempts,
    controller,
    startedAt: 0,
    resolved: false,
    result: undefined,
  }
  setStatus(loads, load, 'trying')
  load.running.push(attempt)
  try {
    const result = load.job.start(controller.signal)
    if (isThenable(result)) {
      source.returns = 'promises'
      attempt.startedAt = timeOf(context)
      loads.inFlight++
      loads.slots.add(attempt)
      source.quota.held++
      source.quota.since = 0
      const settle = (resolved: boolean) => (value: unknown) => {
        loads.inFlight--
        freeSlot(loads, attempt)
        noteResult(loads, attempt, resolved, value)
        if (context.detached) actOnResult(loads, attempt)
        else if (load.job.eager) load.job.eager.run(() => actOnResult(loads, attempt))
        else loads.settled.push(attempt)
      }
      Promise.resolve(result).then(settle(true), settle(false))
      return
    }
    if (source.returns === 'nothing yet') source.returns = 'values'
    noteResult(loads, attempt, true, result)
  } catch (error) {
    noteResult(loads, attempt, false, error)
  }
  actOnResult(loads, attempt)
}

function freeSlot({ slots }: Loads, attempt: Attempt): void {
  if (slots.delete(attempt)) attempt.load.job.source.quota.held--
}

function noteResult({ context }: Loads, attempt: Attempt, resolved: boolean, result: unknown): void {
  const { running } = attempt.load
  running.splice(running.indexOf(attempt), 1)
  attempt.resolved = resolved
  attempt.result = result
  // The wait before the next try counts from now, not from the update that sees the failure.
  if (!resolved) attempt.startedAt = timeOf(context)
}

function setStatus(loads: Loads, load: Load, status: Load['status']): void {
  loads.waiting += +(status === 'waiting') - +(load.status === 'waiting')
  if (loads.waiting === 0 && load.status === 'waiting')
    loads.timers.length = loads.due.length = loads.roomless.length = 0
  load.status = status
  if (status === 'over' && load.key !== undefined) loads.shared.delete(load.key)
  if (status === 'over' || status === 'loaded') for (const { controller } of load.running) controller.abort()
}

function actOnResult(loads: Loads, attempt: Attempt): void {
  const { load, result } = attempt
  const { ms } = loads.context.limits.retry
  if (!attempt.resolved) giveUp(loads, attempt, result, attempt.startedAt + ms * 2 ** Math.min(load.attempts - 1, 64))
  else if (load.status === 'over' || load.status === 'loaded') load.job.release(result)
  else {
    load.asset = result
    setStatus(loads, load, 'loaded')
    try {
      load.bytes = Math.ceil(load.job.bytes?.(result) ?? 0)
      loads.bytes += load.bytes
    } catch (error) {
      report(loads.context, error, load.job.object)
    }
    for (const user of load.users) load.job.loaded(user)
  }
}

/** Stops waiting for a try. If it was the latest, the next follows at `dueAt`, or the load has failed. */
function giveUp(loads: Loads, { load, number }: Attempt, error: unknown, dueAt: number): void {
  if (load.status !== 'trying' || number < load.attempts) return
  const wait = retryAfterOf(error)
  load.error = error
  if (load.attempts < loads.context.limits.retry.attempts) {
    load.dueAt = wait > 0 ? Math.max(dueAt, timeOf(loads.context) + wait) : dueAt
    load.serial = loads.serial++
    setStatus(loads, load, 'waiting')
    addTimer(loads.timers, load)
    load.job.eager?.waits(load.dueAt - timeOf(loads.context))
  } else {
    setStatus(loads, load, 'over')
    for (const user of load.users) load.job.failed(user, error)
    if (!load.job.quiet) report(loads.context, error, load.job.object)
  }
}

/** Acts on the promises that have settled, and takes the slots from those that have stalled. */
export function takeResults(loads: Loads): void {
  const { settled, slots, context } = loads
  for (let i = 0; i < settled.length; i++) actOnResult(loads, settled[i])
  settled.length = 0
  if (slots.size === 0) return
  const now = timeOf(context)
  const { stallMs } = context.limits.retry
  for (const attempt of slots) {
    if (now - attempt.startedAt < stallMs) return
    freeSlot(loads, attempt)
    const detail = `a load had not settled after ${stallMs} ms. Check the network, or raise retry.stallMs`
    giveUp(loads, attempt, new NearlandsError('stalled', detail), now)
    attempt.load.job.eager?.run()
  }
}

/** Takes one step with the loads whose wait is over, but none that began to wait at `serial` or later. */
export function retryNext(loads: Loads, now: number, serial: number): boolean {
  const { timers, due, roomless } = loads
  while (roomless.length > 0 && !isFull(loads)) addTimer(due, roomless.pop() as Load)
  const waited = due.length > 0 && hasSlot(loads, due[0].job.source.quota) ? takeDue(due, now) : undefined
  const load = waited ?? (timers.length > 0 && timers[0].serial < serial ? takeDue(timers, now) : undefined)
  if (load?.status !== 'waiting') return load !== undefined
  if (canLoadNow(loads, load.job.source)) tryLoad(loads, load)
  else if (lacksRoom(loads, load.job.source)) roomless.push(load)
  else addTimer(due, load)
  return true
}

/** Releases or aborts each load that still has no user. */
export function dropUnwantedLoads(loads: Loads, keepShared: boolean): void {
  const { unwanted, unwantedShared } = loads
  while (unwanted.length > 0 || (!keepShared && unwantedShared.length > 0)) {
    const load = unwanted.pop() ?? (unwantedShared.pop() as Load)
    const { status } = load
    if (load.users.size > 0 || status === 'over') continue
    setStatus(loads, load, 'over')
    loads.bytes -= load.bytes
    if (status === 'loaded') load.job.release(load.asset)
  }
}
