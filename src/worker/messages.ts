// What passes between a builder and its worker.

import type { InstanceData } from '../kernels/clusters/instance-build.js'
import { InstanceSet } from '../kernels/clusters/instance-set.js'
import { Terrain } from '../kernels/terrain/terrain.js'
import type { TerrainData } from '../kernels/terrain/terrain-data.js'
import { misuse } from '../util/error.js'

export type Request = { id: number; job: string; input: unknown } | { cancel: number } | { ping: true }
/** `started` names the job that the worker is about to run. With 0 it only answers a ping. */
export type Reply =
  | { started: number }
  | { id: number; result: unknown }
  | { id: number; error: unknown }
  | { ready: true; lock?: string }

/** Goes into every request and reply. */
export const MARK = { nearlands: true }

export const BUILD_INSTANCES = 'nearlands:instances'
export const REBUILD_INSTANCES = 'nearlands:rebuild'
export const BUILD_TERRAIN = 'nearlands:terrain'

/** Whether a message is one of these. A game's own script may use the same port, say to report progress. */
export const isOurs = (message: unknown): boolean => (message as Partial<typeof MARK> | null)?.nearlands === true

export interface Packed {
  nearlandsTerrain?: TerrainData
  nearlandsInstances?: InstanceData
}

export const isPlain = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype

export function mapInside(value: unknown, change: (inner: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(change)
  return isPlain(value) ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, change(inner)])) : value
}

/** Replaces each Terrain and InstanceSet in plain objects and arrays with its data, since a class does not survive a message. */
export function pack(value: unknown): unknown {
  if (value instanceof Terrain) return { nearlandsTerrain: value.data } satisfies Packed
  if (!(value instanceof InstanceSet)) return mapInside(value, pack)
  if (value.version > 1) misuse('a job returned an edited InstanceSet. Return it as built, and edit it afterwards')
  const { layout, tree, order, slots, transforms, custom, scaleRanges } = value.store
  return {
    nearlandsInstances: { layout, nodes: tree.nodes, order, slots, transforms, custom, scaleRanges },
  } satisfies Packed
}

/** The buffers to transfer. One that an array covers only in part is copied instead, since others may be using the rest. */
export function buffersIn(value: unknown, found = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) {
    if (value.buffer instanceof ArrayBuffer && value.byteLength === value.buffer.byteLength) found.add(value.buffer)
  } else if (Array.isArray(value) || isPlain(value)) for (const inner of Object.values(value)) buffersIn(inner, found)
  return found
}

/** Node's module, reached without an import that a browser's bundler would stumble over. */
export const nodeThreads = (): typeof import('node:worker_threads') | undefined =>
  globalThis.process?.getBuiltinModule?.('node:worker_threads')
