import type { Key, StreamObject } from '../api/index.js'
import { checkFinite, checkOptions, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import type { Clock } from './clock.js'

/** A kind's `load`. */
export type Loader<Asset> = (object: StreamObject, signal: AbortSignal) => Promise<Asset>

export interface PendingLoad<Asset> {
  readonly object: StreamObject
  readonly signal: AbortSignal
  resolve(asset: Asset): void
  reject(error?: unknown): void
}

export interface ManualLoader<Asset> {
  /** A kind's `load`. */
  readonly load: Loader<Asset>
  /** The loads that have not settled, oldest first. An abort settles none, so that a test can make it late. */
  readonly pending: PendingLoad<Asset>[]
  /** The oldest pending load of an object. It throws if there is none. */
  of(key: Key): PendingLoad<Asset>
}

/** Loads that settle on command. */
export function createManualLoader<Asset = unknown>(): ManualLoader<Asset> {
  const pending: PendingLoad<Asset>[] = []
  const load: Loader<Asset> = (object, signal) =>
    new Promise((resolve, reject) => {
      const leave = (): void => {
        if (pending.includes(entry)) pending.splice(pending.indexOf(entry), 1)
      }
      const entry: PendingLoad<Asset> = {
        object,
        signal,
        resolve(asset) {
          leave()
          resolve(asset)
        },
        reject(error = new Error('The load was rejected by the test.')) {
          leave()
          reject(error)
        },
      }
      pending.push(entry)
    })
  const of = (key: Key): PendingLoad<Asset> => {
    const entry = pending.find(({ object }) => object.key === key)
    if (entry) return entry
    misuse(`no load of ${show(key)} is pending; there are ${pending.length} others. Step the world first`)
  }
  return { load, pending, of }
}

export interface FlakyOptions<Asset> {
  /** Default 1. */
  seed?: number
  /** Each load takes from 0 to this long on the clock. Default 1000. */
  maxMs?: number
  /** The share of loads that reject. Default 0.2. */
  failureRate?: number
  /** Makes the asset. Default: undefined. */
  asset?: (object: StreamObject) => Asset
}

/** A kind's `load` that is slow and unreliable, in the same way for the same seed. It ignores aborts, as many loaders do. */
export function createFlakyLoader<Asset = undefined>(clock: Clock, options: FlakyOptions<Asset> = {}): Loader<Asset> {
  checkOptions('createFlakyLoader', options, ['seed', 'maxMs', 'failureRate', 'asset'])
  const maxMs = checkFinite('maxMs', options.maxMs ?? 1000, 0)
  const failureRate = checkFinite('failureRate', options.failureRate ?? 0.2, 0)
  let counter = checkFinite('seed', options.seed ?? 1) | 0
  const random = (): number => {
    counter = (counter + 0x9e3779b9) | 0
    const mixed = Math.imul(counter ^ (counter >>> 16), 0x85ebca6b)
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) / 2 ** 32
  }
  return async (object) => {
    const fails = random() < failureRate
    await new Promise<void>((resolve) => clock.setTimer(resolve, random() * maxMs))
    if (fails) throw new Error(`The load of ${show(object.key)} failed by chance.`)
    return options.asset?.(object) as Asset
  }
}
