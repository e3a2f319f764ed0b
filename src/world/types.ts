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
}

/** How one kind of object comes and goes. A hook may call any verb; one that throws goes to `onError`. */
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
  /** The game moves these entities, and they are found where they went. */
  moves?: boolean
}
