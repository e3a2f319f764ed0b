// The queues for all that loads but objects: the tiles of landscapes and ground textures, a scatter's cells, and the reads under an edit. Each
// owner has a queue, and asks for tasks. Slots, aborts, retries, stalls and failures are then those of `loads.ts`.

import { timeOf } from '../../core/context.js'
import { withHooks } from '../../core/hooks.js'
import { deadlineOf, isPast } from '../../core/systems.js'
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

export interface TaskHooks<T extends Task> {
  /** Writes its priority and its distance. */
  rank(task: T): void
  /** False fails it without a load, as past a limit. The owner reports that. */
  admits?(task: T): boolean
  start(task: T, signal: AbortSignal): unknown
  loaded(task: T, asset: unknown): void
  /** Without it, the error goes to `onError`. */
  failed?(task: T, error: unknown): void
}

export interface TaskQueue<T extends Task = Task> extends Source {
  readonly loads: Loads
  /** Its field in `streamStats`, if it has one. */
  readonly sort: 'tiles' | 'plantCells' | 'texels' | 'reads'
  readonly hooks: TaskHooks<T>
  /** The most urgent last, if `ranked`. Some have been given up since. */
  tasks: T[]
  ranked: boolean
  readonly counts: Record<Task['status'], number>
  readonly failed: Set<T>
}

export function addTaskQueue<T extends Task>(loads: Loads, sort: TaskQueue['sort'], hooks: TaskHooks<T>): TaskQueue<T> {
  const queue: TaskQueue<T> = {
    loads,
    sort,
    hooks,
    returns: 'nothing yet',
    weighs: sort === 'tiles',
    quota: { held: 0, since: 0 },
    tasks: [],
    ranked: true,
    counts: { idle: 0, queued: 0, loading: 0, loaded: 0, failed: 0 },
    failed: new Set(),
  }
  loads.quotas.push(queue.quota)
  taskQueuesOf(loads).add(queue as TaskQueue)
  return queue
}

const queuesByLoads = new WeakMap<Loads, Set<TaskQueue>>()

export function taskQueuesOf(loads: Loads): Set<TaskQueue> {
  if (!queuesByLoads.has(loads)) queuesByLoads.set(loads, new Set())
  return queuesByLoads.get(loads) as Set<TaskQueue>
}

/** Its owner has given up all of its tasks. */
export function removeTaskQueue(queue: TaskQueue): void {
  const { quotas } = queue.loads
  if (taskQueuesOf(queue.loads).delete(queue)) quotas.splice(quotas.indexOf(queue.quota), 1)
}

function setStatus<T extends Task>(queue: TaskQueue<T>, task: T, status: Task['status']): void {
  queue.counts[task.status]--
  queue.counts[status]++
  if (task.status === 'failed') queue.failed.delete(task)
  if (status === 'failed') queue.failed.add(task)
  task.status = status
  leaveLoad(queue.loads, task.load, task)
  task.load = undefined
}

export function enqueue<T extends Task>(queue: TaskQueue<T>, task: T): void {
  setStatus(queue, task, 'queued')
  queue.tasks.push(task)
  queue.ranked = false
}

/** Gives a task up, whatever its status. A load under way is aborted. */
export const cancel = <T extends Task>(queue: TaskQueue<T>, task: T): void => setStatus(queue, task, 'idle')

/** For a task whose work has gone wrong after its load. */
export const fail = <T extends Task>(queue: TaskQueue<T>, task: T): void => setStatus(queue, task, 'failed')

export const isBusy = ({ counts }: TaskQueue): boolean => counts.queued + counts.loading > 0

/** Gives the failed tasks a new set of tries. Returns how many there were. */
export function retryTasks(queue: TaskQueue): number {
  const failed = [...queue.failed]
  for (const task of failed) enqueue(queue, task)
  return failed.length
}

function takeMostUrgent<T extends Task>(queue: TaskQueue<T>): T {
  if (!queue.ranked) {
    queue.tasks = queue.tasks.filter(({ status }) => status === 'queued')
    for (const task of queue.tasks) queue.hooks.rank(task)
    queue.tasks.sort((a, b) => (a.priority === b.priority ? b.distance - a.distance : a.priority - b.priority))
    queue.ranked = true
  }
  let task = queue.tasks.pop() as T
  while (task.status !== 'queued') task = queue.tasks.pop() as T
  return task
}

/** How often a retry that is due outside an update looks for a slot. */
const POLL_MS = 20

/** Of a sort that needs no update, one load is always under way, whatever holds the slots. */
export const canLoadEagerly = (loads: Loads, source: Source): boolean =>
  source.quota.held === 0 || canLoadNow(loads, source)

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
export function startNext<T extends Task>(queue: TaskQueue<T>, next?: () => void): void {
  const { loads, hooks } = queue
  const task = takeMostUrgent(queue)
  if (hooks.admits?.(task) === false) {
    setStatus(queue, task, 'failed')
    return
  }
  const load: Load<Task> = createLoad(loads, undefined, {
    source: queue,
    object: undefined,
    eager: next && eagerly(loads, () => load, next),
    quiet: hooks.failed !== undefined,
    start: (signal) => hooks.start(task, signal),
    loaded() {
      setStatus(queue, task, 'loaded')
      hooks.loaded(task, load.asset)
    },
    failed(_, error) {
      setStatus(queue, task, 'failed')
      hooks.failed?.(task, error)
    },
    release() {},
  })
  setStatus(queue, task, 'loading')
  task.load = load
  load.users.add(task)
  tryLoad(loads, load)
}

/** Begins a queue's most urgent loads, within the budget. If it can begin one at all, it does. */
export function serveTasks(queue: TaskQueue, isFirstView = false): void {
  const { loads, counts } = queue
  const { context } = loads
  const deadline = counts.queued > 0 ? deadlineOf(context, 1, isFirstView) : 0
  const most = isFirstView && deadline < Infinity ? Infinity : context.limits.budget.spawns
  for (let started = 0; counts.queued > 0 && canLoadNow(loads, queue) && !context.detach; started++) {
    if (started > 0 && (started >= most || isPast(deadline))) break
    startNext(queue)
  }
  if (counts.queued === 0 && queue.tasks.length > 0) queue.tasks = []
  setWaiting(loads, queue.quota, counts.queued > 0 && !canLoadNow(loads, queue) && !lacksRoom(loads, queue))
}

/** Takes up results, stalls and retries, of all sorts: they share the slots, so each system that loads begins with this. */
export function serveLoads(loads: Loads): void {
  if (loads.inFlight + loads.settled.length + loads.waiting === 0) return
  const { context, serial } = loads
  const now = timeOf(context)
  takeResults(loads)
  for (let left = context.limits.budget.spawns; left > 0 && retryNext(loads, now, serial); ) left--
}
