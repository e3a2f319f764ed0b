// All that the two adapters do differently.
import type { Vector } from '../../api/index.js'

/** From the bottom up. */
export const LAYERS: readonly DisplayLayer[] = ['ground', 'shadow', 'actor', 'overlay']
export type DisplayLayer = 'ground' | 'shadow' | 'actor' | 'overlay'

/** What a display object of Pixi 7 and one of Pixi 8 have in common. */
export interface Display {
  visible: boolean
  readonly destroyed: boolean
  readonly position: { set(x: number, y: number): unknown }
}

export interface Scene<D extends Display> {
  /** Holds the layers, and the display objects that have no other parent. */
  readonly view: D
  add(display: D, layer: DisplayLayer): void
  setDepth(display: D, depth: number): void
}

export interface Pen<D extends Display> {
  readonly display: D
  clear(): void
  /** Hairlines, four numbers for each: from x, y to x, y. */
  stroke(segments: readonly number[], colour: number, alpha: number): void
}

export interface Backend<D extends Display> {
  /** Ends the error for a display object of the other Pixi. */
  readonly expected: string
  isDisplay(value: unknown): boolean
  /** With all that is inside it. Textures may be shared, and stay. */
  destroy(display: D): void
  createScene(onDestroyed: () => void): Scene<D>
  createPen(): Pen<D>
}

/** Turns a world position, in place, into a place in the view (x, y) and a depth (z). Greater depths are in front. */
export type Projection = (point: Vector) => void

export interface PixiOptions {
  /** Default: seen from above, and sorted down the screen. */
  project?: Projection
}

export interface BindOptions {
  /** Default 'actor'. */
  layer?: DisplayLayer
  /** From the entity's position, in the view's units. It moves the depth along: put the display's origin at its feet. */
  offset?: { x: number; y: number }
  /** A fixed depth, such as a tile layer's index. */
  depth?: number
}
