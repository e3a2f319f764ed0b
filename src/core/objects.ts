// What the game says of its objects. Every feature's errors can name one.
import { fromGround, type UpAxis } from '../kernels/spatial/axes.js'
import type { Point } from '../kernels/spatial/box.js'
import { checkFinite, checkOptions, refuse } from '../util/checks.js'

/** A string or a safe integer, unique in the world. */
export type Key = string | number

/** One number for a cube, two for a footprint on the ground, or three for x, y and z. */
export type Size = number | readonly number[]

/** An object as the game describes it. `x, y, z` is the centre of its box. */
export interface ObjectInput<Data = unknown> {
  /** An object without a key cannot be saved, found or destroyed. */
  key?: Key
  kind: string
  x: number
  y: number
  z?: number
  /** Default 0, a point. */
  size?: Size
  data?: Data
  /** Save it whole, as dropped loot needs. It must have a key, and its data must be JSON. */
  persistent?: boolean
  /** `setLayer` turns it off and on, with all others of this layer. */
  layer?: string
  /** The key of another object. This one shows in its place until that has spawned; for a region with `whole`, until all in it has. */
  standsFor?: Key
}

/** An object as hooks see it. */
export interface StreamObject<Data = unknown> {
  readonly key: Key | undefined
  readonly kind: string
  readonly x: number
  readonly y: number
  readonly z: number
  readonly size: Size
  readonly data: Data
  readonly persistent: boolean
  readonly layer?: string
  readonly standsFor?: Key
}

/** How one kind of object comes and goes. A hook may call any function of nearlands; one that throws goes to `onError`. */
export interface Kind<Asset = unknown, Data = unknown, Saved = unknown> {
  /** Objects with the same asset key, of any kind, share one load and one release. */
  assetKey?(object: StreamObject<Data>): Key | undefined
  load?(object: StreamObject<Data>, signal: AbortSignal): Asset | PromiseLike<Asset>
  /** The entity already has the game's position, filled in. */
  spawn(eid: number, object: StreamObject<Data>, asset: Asset, saved: Saved | undefined): void
  /** Makes the object a region: these objects, in world coordinates, exist while it is spawned. */
  contents?(asset: Asset, object: StreamObject<Data>): readonly ObjectInput[]
  /** JSON that comes back to `spawn` as `saved`; undefined means unchanged. */
  save?(eid: number, object: StreamObject<Data>): Saved | undefined
  /** The library removes the entity afterwards. */
  despawn?(eid: number, object: StreamObject<Data>): void
  release?(asset: Asset, object: StreamObject<Data>): void
  /**
   * An object follows its entity once the game moves that. With true, so does the place that `spawn` gives it, and a
   * change of height alone. With false it never does, as for a sprite that only shakes.
   */
  moves?: boolean
  /** A server's persistent and moved objects of this kind are objects on its clients too, with their `data`. */
  shared?: boolean
  /** Kinds of objects, grids or landscapes. It wants those that lie under it, and spawns once they have, or have failed. */
  after?: readonly string[]
  /** For a region: while it is in reach, all of its contents are. */
  whole?: boolean
  /** What a loaded asset counts against `cache.bytes`. */
  bytes?(asset: Asset): number
}

export const isKey = (key: unknown): key is Key => typeof key === 'string' || Number.isSafeInteger(key)

export const KEY_RULE = 'a string or a safe integer'

/** Small enough that no sum or square of two of them overflows. */
export const isCoordinate = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) <= 1e150
const isLength = (value: unknown): boolean => isCoordinate(value) && (value as number) >= 0

export function isSize(size: unknown): size is Size {
  if (!Array.isArray(size)) return isLength(size)
  return isLength(size[0]) && isLength(size[1]) && (size.length === 2 || (size.length === 3 && isLength(size[2])))
}

export const SIZE_RULE = 'a finite number, 0 or more, or an array of two or three'

/** A caller's size along x, y and z. Two numbers lie along the ground, and leave `height` for the up axis. */
export function spreadSize(up: UpAxis, size: Size, height: number): readonly number[] {
  if (!isSize(size)) refuse('size', size, SIZE_RULE)
  if (typeof size === 'number') return [size, size, size]
  return size.length === 3 ? size : Object.values(fromGround(up, size[0], size[1], height))
}

/** A caller's offset along x, y and z. */
export function readOffset(offset: Partial<Point> = {}): number[] {
  const axes = ['x', 'y', 'z'] as const
  checkOptions('offset', offset, axes)
  return axes.map((axis) => checkFinite(`offset.${axis}`, offset[axis] ?? 0))
}
