// The queue for all that loads but objects: the tiles of landscapes and ground textures, a scatter's cells, and the reads under an edit. Each
// owner has a lane, and asks for tasks. Slots, aborts, retries, stalls and failures are then those of `loads.ts`.

import { deadlineOf } from '../../core/budget.js'
import { timeOf } from '../../core/context.js'
import { withHooks } from '../../core/hooks.js'
import type { Rank } from '../detectors/rank.js'
import {
  canLoadNow,
  createLoad,
  type Job,
  type Load,
  type Loads,
  lacksRoom,
  leaveLoad,
  retryNext,
  type Source,
  setWaiting,
  takeResults,
  tryLoad,
} from './loads.js'

export interface Task extends Rank {
  status: 'idle' | 'queued' | 'loading' | 'loaded' | 'failed'
  load: Load<Task> | undefined
}

export interface LaneHooks<T extends Task> {
  /** Writes its priority and its distance. */
  rank(task: T): void
  /** False fails it without a load, as past a limit. The owner reports that. */
  admits?(task: T): boolean
  start(task: T, signal: AbortSignal): unknown
  loaded(task: T, asset: unknown): void
  /** Without it, the error goes to `onError`. */
  failed?(task: T, error: unknown): void
}

export interface Lane<T extends Task = Task> extends Source {
  readonly loads: Loads
  /** Its field in `streamStats`, if it has one. */
  readonly sort: 'tiles' | 'plantCells' | 'texels' | 'reads'
  readonly hooks: LaneHooks<T>
  /** The most urgent last, if `ranked`. Some have been given up since. */
  queue: T[]
  ranked: boolean
  readonly counts: Record<Task['status'], number>
  readonly failed: Set<T>
}

export function addLane<T extends Task>(loads: Loads, sort: Lane['sort'], hooks: LaneHooks<T>): Lane<T> {
  const lane: Lane<T> = {
    loads,
    sort,
    hooks,
    returns: 'nothing yet',
    weighs: sort === 'tiles',
    share: { held: 0, since: 0 },
    queue: [],
    ranked: true,
    counts: { idle: 0, queued: 0, loading: 0, loaded: 0, failed: 0 },
    failed: new Set(),
  }
  loads.shares.push(lane.share)
  lanesOf(loads).add(lane as Lane)
  return lane
}

const lanesByLoads = new WeakMap<Loads, Set<Lane>>()

export function lanesOf(loads: Loads): Set<Lane> {
  if (!lanesByLoads.has(loads)) lanesByLoads.set(loads, new Set())
  return lanesByLoads.get(loads) as Set<Lane>
}

/** Its owner has given up all of its tasks. */
export function removeLane(lane: Lane): void {
  const { shares } = lane.loads
  if (lanesOf(lane.loads).delete(lane)) shares.splice(shares.indexOf(lane.share), 1)
}

function setStatus<T extends Task>(lane: Lane<T>, task: T, status: Task['status']): void {
  lane.counts[task.status]--
  lane.counts[status]++
  if (task.status === 'failed') lane.failed.delete(task)
  if (status === 'failed') lane.failed.add(task)
  task.status = status
  leaveLoad(lane.loads, task.load, task)
  task.load = undefined
}

export function enqueue<T extends Task>(lane: Lane<T>, task: T): void {
  setStatus(lane, task, 'queued')
  lane.queue.push(task)
  lane.ranked = false
}

/** Gives a task up, whatever its status. A load under way is aborted. */
export const cancel = <T extends Task>(lane: Lane<T>, task: T): void => setStatus(lane, task, 'idle')

export const isBusy = ({ counts }: Lane): boolean => counts.queued + counts.loading > 0

/** Gives the failed tasks a new set of tries. Returns how many there were. */
export function retryLane(lane: Lane): number {
  const failed = [...lane.failed]
  for (const task of failed) enqueue(lane, task)
  return failed.length
}

function takeMostUrgent<T extends Task>(lane: Lane<T>): T {
  if (!lane.ranked) {
    lane.queue = lane.queue.filter(({ status }) => status === 'queued')
    for (const task of lane.queue) lane.hooks.rank(task)
    lane.queue.sort((a, b) => (a.priority === b.priority ? b.distance - a.distance : a.priority - b.priority))
    lane.ranked = true
  }
  let task = lane.queue.pop() as T
  while (task.status !== 'queued') task = lane.queue.pop() as T
  return task
}

/** How often a retry that is due outside an update looks for a slot. */
const POLL_MS = 20

/** Of a sort that needs no update, one load is always under way, whatever holds the slots. */
export const canLoadEagerly = (loads: Loads, source: Source): boolean =>
  source.share.held === 0 || canLoadNow(loads, source)

function eagerly(loads: Loads, loadOf: () => Load, next: () => void): Job<Task>['eager'] {
  const run = (work?: () => void): void => {
    if (work && !loads.context.detached) withHooks(loads.context, work, undefined)
    next()
  }
  // If no update comes, or the game's clock stands, real time will do.
  const waits = (ms: number): void => {
    const load = loadOf()
    const { attempts, job } = load
    setTimeout(() => {
      if (load.status !== 'waiting' || load.attempts !== attempts || loads.context.detached) return
      if (canLoadEagerly(loads, job.source)) run(() => tryLoad(loads, load))
      else waits(POLL_MS)
    }, ms)
  }
  return { run, waits }
}

/** Begins the load of the most urgent task. With `next`, its end does not wait for an update, and that is called after it. */
export function startNext<T extends Task>(lane: Lane<T>, next?: () => void): void {
  const { loads, hooks } = lane
  const task = takeMostUrgent(lane)
  if (hooks.admits?.(task) === false) {
    setStatus(lane, task, 'failed')
    return
  }
  const load: Load<Task> = createLoad(loads, undefined, {
    source: lane,
    object: undefined,
    eager: next && eagerly(loads, () => load, next),
    quiet: hooks.failed !== undefined,
    start: (signal) => hooks.start(task, signal),
    loaded() {
      setStatus(lane, task, 'loaded')
      hooks.loaded(task, load.asset)
    },
    failed(_, error) {
      setStatus(lane, task, 'failed')
      hooks.failed?.(task, error)
    },
    release() {},
  })
  setStatus(lane, task, 'loading')
  task.load = load
  load.users.add(task)
  tryLoad(loads, load)
}

/** Begins a lane's most urgent loads, within the budget. If it can begin one at all, it does. */
export function serveLane(lane: Lane): void {
  const { loads, counts } = lane
  const { context } = loads
  const deadline = counts.queued > 0 ? deadlineOf(context, 1) : 0
  for (let started = 0; counts.queued > 0 && canLoadNow(loads, lane) && !context.detach; started++) {
    if (started > 0 && (started >= context.limits.budget.spawns || performance.now() > deadline)) break
    startNext(lane)
  }
  if (counts.queued === 0 && lane.queue.length > 0) lane.queue = []
  setWaiting(loads, lane.share, counts.queued > 0 && !canLoadNow(loads, lane) && !lacksRoom(loads, lane))
}

/** Takes up results, stalls and retries, for a system that may run without `spawnDespawn`. */
export function serveLoads(loads: Loads): void {
  if (loads.inFlight + loads.settled.length + loads.waiting === 0) return
  const { context, serial } = loads
  const now = timeOf(context)
  takeResults(loads)
  for (let left = context.limits.budget.spawns; left > 0 && retryNext(loads, now, serial); ) left--
}
