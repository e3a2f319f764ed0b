import type { InstanceData } from '../kernels/clusters/instance-build.js'
import type { InstanceSetOptions } from '../kernels/clusters/instance-layout.js'
import { type InstanceSet, REAL_BUILDER, type Rebuilder } from '../kernels/clusters/instance-set.js'
import type { Terrain } from '../kernels/terrain/terrain.js'
import type { TerrainOptions } from '../kernels/terrain/terrain-data.js'
import { checkFunction, checkLimit, checkOptions, messageOf, refuse } from '../util/checks.js'
import { misuse, NearlandsError } from '../util/error.js'
import {
  BUILD_INSTANCES,
  BUILD_TERRAIN,
  buffersIn,
  isOurs,
  MARK,
  nodeThreads,
  REBUILD_INSTANCES,
  type Reply,
  type Request,
} from './messages.js'
import type { Jobs } from './serve.js'
import { unpack } from './unpack.js'

export interface JobOptions {
  /** Rejects the job at once; if it has not begun, it never runs. */
  signal?: AbortSignal
  /** Hands the input's typed arrays over instead of copying them, which leaves them empty here. Results always are. */
  transfer?: boolean
}

export interface Builder<J extends Jobs = Jobs> extends Rebuilder {
  buildInstances(options: InstanceSetOptions, job?: JobOptions): Promise<InstanceSet>
  buildTerrain(options: TerrainOptions, job?: JobOptions): Promise<Terrain>
  /** Runs one of the jobs that the worker's script gave to `serveJobs`. */
  run<Name extends keyof J & string>(
    name: Name,
    input: Parameters<J[Name]>[0],
    job?: JobOptions,
  ): Promise<Awaited<ReturnType<J[Name]>>>
  /** Stops the worker, and rejects all jobs, now and later. */
  terminate(): void
}

/** A browser's `Worker`, or one from `node:worker_threads`. */
export interface AnyWorker {
  postMessage(message: unknown, transfer: ArrayBuffer[]): void
  terminate(): unknown
  on?(event: string, listener: (value: unknown) => void): unknown
  ref?(): unknown
  unref?(): unknown
}

interface Pending {
  /** A copy of the request, to send again if the worker must be replaced. One that was handed over has none. */
  readonly copy: Request | undefined
  resolve(result: unknown): void
  reject(error: unknown): void
}

type Message = [request: Request, transfer: ArrayBuffer[]]

export interface BuilderOptions {
  /** How long a worker may take to call `serveJobs`, before it counts as dead. Default 30,000. */
  startMs?: number
  /** How long a job may keep the worker from all others that wait, before it is rejected. Default 60,000. */
  stallMs?: number
}

/** How often a busy worker is asked for a sign of life. Ticks are counted, so a stall of this thread is not its fault. */
const TICK_MS = 500
/** How long an aborted job may keep the worker. */
const ABORTED_MS = 2000

function startOwnWorker(): AnyWorker {
  const threads = typeof Worker === 'undefined' ? nodeThreads() : undefined
  // Bundlers look for exactly this form.
  if (!threads) return new Worker(new URL('./worker-thread.js', import.meta.url), { type: 'module' })
  const here = import.meta.url
  // The parent's flags, such as --input-type, may not suit a worker.
  return new threads.Worker(new URL('./worker-thread.js', here), { execArgv: [] })
}

function listen(worker: AnyWorker, onReply: (reply: Reply) => void, onDeath: (cause: string) => void): void {
  if (worker.on) {
    worker.on('message', (reply) => onReply(reply as Reply))
    worker.on('messageerror', (error) => onDeath(messageOf(error)))
    worker.on('error', (error) => onDeath(messageOf(error)))
    worker.on('exit', (code) => onDeath(`it exited with code ${code}`))
    return
  }
  const browserWorker = worker as Worker
  browserWorker.addEventListener('message', (event) => onReply(event.data))
  browserWorker.addEventListener('messageerror', () => onDeath('a reply could not be read'))
  browserWorker.addEventListener('error', (event) => onDeath(event.message ?? 'its script did not load'))
}

/**
 * Builds off the main thread. The worker starts with the first job. If it dies, its jobs are rejected and the next job
 * starts another. Pass `startWorker` to use a script of your own, which calls `serveJobs`.
 */
export function createBuilder<J extends Jobs = Jobs>(
  startWorker: () => AnyWorker = startOwnWorker,
  builderOptions: BuilderOptions = {},
): Builder<J> {
  checkFunction('startWorker', startWorker)
  checkOptions('createBuilder', builderOptions, ['startMs', 'stallMs'])
  const startMs = checkLimit('startMs', builderOptions.startMs ?? 30_000)
  const stallMs = checkLimit('stallMs', builderOptions.stallMs ?? 60_000)
  const pending = new Map<number, Pending>()
  let worker: AnyWorker | undefined
  /** Requests that wait for the worker to listen: a browser drops what comes before. Undefined once it does. */
  let held: Map<number, Message> | undefined
  let startTimer: ReturnType<typeof setTimeout> | undefined
  /** The job that the worker began last and has not finished, and the ticks since it last spoke. */
  let running = 0
  let silentTicks = 0
  let watchdog: ReturnType<typeof setInterval> | undefined
  let nextId = 1
  let terminated = false

  const send = (request: Request, transfer: ArrayBuffer[]): void => {
    const message: Message = [{ ...MARK, ...request }, transfer]
    if (!held) worker?.postMessage(...message)
    else if ('cancel' in request) held.delete(request.cancel)
    // Cloned now, so that the input is read, or handed over, during the call either way.
    else if ('id' in request) held.set(request.id, structuredClone(message, { transfer }))
  }
  const endWorker = (): void => {
    clearTimeout(startTimer)
    clearInterval(watchdog)
    void worker?.terminate()
    worker = held = watchdog = undefined
    running = silentTicks = 0
  }
  const stop = (error: Error): void => {
    endWorker()
    for (const job of [...pending.values()]) job.reject(error)
  }
  /** A job that never yields cannot be stopped but with its worker. The jobs behind it go to a new one. */
  const watchOver = (): void => {
    if (pending.size === 0 && !running) {
      clearInterval(watchdog)
      watchdog = undefined
    } else if (held) silentTicks = 0
    else if (silentTicks++ === 0) send({ ping: true }, [])
    const culprit = pending.get(running)
    const patience = !culprit ? ABORTED_MS : pending.size > 1 ? stallMs : Infinity
    if (!running || (silentTicks - 1) * TICK_MS < patience) return
    endWorker()
    culprit?.reject(
      new NearlandsError('stalled', `a job kept the worker for ${stallMs} ms. Cut it up, or raise stallMs`),
    )
    for (const { copy, reject } of [...pending.values()]) {
      if (!copy)
        reject(new NearlandsError('worker', 'the worker was stuck, and took the input with it. Run the job again'))
      else post(copy, [], reject)
    }
  }
  const post = (request: Request, transfer: ArrayBuffer[], reject: Pending['reject']): void => {
    try {
      worker ??= start()
      worker.ref?.()
      watchdog ??= setInterval(watchOver, TICK_MS)
      watchdog.unref?.()
      send(request, transfer)
    } catch (error) {
      reject(error)
    }
  }
  const start = (): AnyWorker => {
    const started = startWorker()
    const onDeath = (cause: string): void => {
      if (worker === started)
        stop(new NearlandsError('worker', `the worker died (${cause}). The next job starts a new one`))
    }
    const onReady = (lock: string | undefined): void => {
      clearTimeout(startTimer)
      for (const message of held?.values() ?? []) started.postMessage(...message)
      held = undefined
      if (lock) void navigator.locks.request(lock, () => onDeath('it was closed'))
    }
    const onReply = (reply: Reply): void => {
      if (!isOurs(reply) || worker !== started) return
      silentTicks = 0
      if ('id' in reply && reply.id === running) running = 0
      if ('started' in reply) running = reply.started || running
      else if ('ready' in reply) onReady(reply.lock)
      else if ('error' in reply) pending.get(reply.id)?.reject(reply.error)
      else pending.get(reply.id)?.resolve(unpack(reply.result))
    }
    listen(started, onReply, onDeath)
    held = new Map()
    // A browser tells no one of a worker that ends before it is ready.
    if (startMs < 2 ** 31) startTimer = setTimeout(onDeath, startMs, `it had not called serveJobs after ${startMs} ms`)
    startTimer?.unref?.()
    return started
  }

  const run = <Result>(job: string, input: unknown, options: JobOptions = {}): Promise<Result> =>
    new Promise<Result>((resolve, reject) => {
      if (options instanceof AbortSignal) misuse('a job takes its signal in an object. Pass { signal }')
      checkOptions('a job', options, ['signal', 'transfer'])
      const { signal, transfer } = options
      if (signal && !signal.throwIfAborted) refuse('signal', signal, "an AbortSignal, such as a controller's signal")
      if (terminated) throw new NearlandsError('worker', 'this builder was terminated. Create another')
      signal?.throwIfAborted()
      const id = nextId++
      const abort = (): void => {
        send({ cancel: id }, [])
        pending.get(id)?.reject(signal?.reason)
      }
      const settle = (finish: (value: never) => void) => (value: unknown) => {
        pending.delete(id)
        signal?.removeEventListener('abort', abort)
        // An idle worker must not keep Node running.
        if (pending.size === 0) worker?.unref?.()
        finish(value as never)
      }
      const request = { id, job, input }
      const entry = {
        copy: transfer ? undefined : structuredClone(request),
        resolve: settle(resolve),
        reject: settle(reject),
      }
      pending.set(id, entry)
      signal?.addEventListener('abort', abort)
      post(request, transfer ? [...buffersIn(input)] : [], entry.reject)
    })

  return {
    [REAL_BUILDER]: true,
    run,
    buildInstances: (options, job) => run(BUILD_INSTANCES, options, job),
    buildTerrain: (options, job) => run(BUILD_TERRAIN, options, job),
    // The layout is copied, since the set that is being rebuilt still uses its arrays.
    rebuildInstances: (source) =>
      run<InstanceData>(REBUILD_INSTANCES, { ...source, layout: structuredClone(source.layout) }, { transfer: true }),
    terminate() {
      terminated = true
      stop(new NearlandsError('worker', 'the builder was terminated before this job was done'))
    },
  }
}
