import { buildInstances } from '../kernels/clusters/instance-build.js'
import { InstanceSet } from '../kernels/clusters/instance-set.js'
import { Terrain } from '../kernels/terrain/terrain.js'
import { messageOf, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import {
  BUILD_INSTANCES,
  BUILD_TERRAIN,
  buffersIn,
  isOurs,
  MARK,
  nodeThreads,
  pack,
  REBUILD_INSTANCES,
  type Reply,
  type Request,
} from './messages.js'

/** Functions by name. Each takes one input and returns, or promises, its result. */
export type Jobs = Record<string, (input: never) => unknown>

interface Port {
  postMessage(message: Reply, transfer: ArrayBuffer[]): void
  addEventListener(type: 'message', listener: (event: { data: Request }) => void): void
}

const BUILT_IN: Jobs = {
  [BUILD_INSTANCES]: (options) => new InstanceSet(options),
  [REBUILD_INSTANCES]: (source) => buildInstances(source),
  [BUILD_TERRAIN]: (options) => new Terrain(options),
}

/**
 * Call it in a worker script of your own, to run your own jobs beside the built-in ones. A result may hold `Terrain`s
 * and `InstanceSet`s in plain objects and arrays. Its typed arrays are transferred, so return none that the worker keeps.
 */
export function serveJobs(jobs: Jobs = {}): void {
  const port = (nodeThreads()?.parentPort ?? ('WorkerGlobalScope' in globalThis ? globalThis : undefined)) as
    | Port
    | undefined
  if (!port) misuse('serveJobs ran on the main thread. Call it in the script of a worker')
  const known = new Map(Object.entries({ ...jobs, ...BUILT_IN }))
  const queue = new Map<number, { job: string; input: unknown }>()

  const run = async (id: number, job: string, input: unknown): Promise<void> => {
    try {
      const work = known.get(job)
      if (!work) misuse(`the worker has no job ${show(job)}. Pass it to serveJobs in the worker's script`)
      const result = pack(await work(input as never))
      port.postMessage({ ...MARK, id, result }, [...buffersIn(result)])
    } catch (error) {
      port.postMessage({ ...MARK, id, error: new Error(messageOf(error)) }, [])
    }
  }
  // One job for each turn of the event loop, so that a cancellation can overtake the jobs that wait.
  const runNext = (): void => {
    const [first] = queue
    if (!first) return
    queue.delete(first[0])
    if (queue.size > 0) setTimeout(runNext)
    port.postMessage({ ...MARK, started: first[0] }, [])
    void run(first[0], first[1].job, first[1].input)
  }
  port.addEventListener('message', ({ data }) => {
    if (!isOurs(data)) return
    if ('ping' in data) port.postMessage({ ...MARK, started: 0 }, [])
    else if ('cancel' in data) queue.delete(data.cancel)
    else if (queue.set(data.id, data).size === 1) setTimeout(runNext)
  })

  // A browser tells no one when a worker is terminated or closes itself, but it does free the worker's locks.
  const locks = nodeThreads() ? undefined : globalThis.navigator?.locks
  const lock = `nearlands-worker-${Math.random()}`
  const sayReady = (held?: string): void => port.postMessage({ ...MARK, ready: true, lock: held }, [])
  if (locks) locks.request(lock, () => new Promise(() => sayReady(lock))).catch(() => sayReady())
  else sayReady()
}
