// All that the two adapters do differently.
import type { Vector } from '../../api/index.js'

/** From the bottom up. A tile map's own layers lie under all else, or between the actors and the overlay. */
export const LAYERS = ['under', 'ground', 'shadow', 'actor', 'over', 'overlay'] as const
export type SceneLayer = (typeof LAYERS)[number]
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
  /** The size of the screen that it was last drawn on. */
  readonly screen: { width: number; height: number }
  /** Once it has been drawn: the largest texture of a WebGPU device, or undefined for WebGL. */
  readonly gpuSide?: Promise<number | undefined>
  add(display: D, layer: SceneLayer): void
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

/** A display's layer and age, which with its depth decide what is on top. */
const ranks = new WeakMap<object, readonly [layer: number, age: number]>()
let ages = 0

export function rank(display: object, layer: SceneLayer): void {
  ranks.set(display, [LAYERS.indexOf(layer), ages++])
}

export const ageOf = (display: object): number => ranks.get(display)?.[1] ?? 0

/**
 * Pixi finds what was clicked by the order of children, not of layers. Only a hit test reads `interactiveChildren`,
 * so the children are put in drawing order just then.
 */
export function sortForHits<D extends object>(
  holder: { readonly children: D[] },
  depthOf: (display: D) => number,
): void {
  let interactive = true
  const inDrawingOrder = (a: D, b: D): number => {
    const [first, second] = [ranks.get(a) ?? [0, 0], ranks.get(b) ?? [0, 0]]
    return first[0] - second[0] || depthOf(a) - depthOf(b) || first[1] - second[1]
  }
  Object.defineProperty(holder, 'interactiveChildren', {
    get() {
      holder.children.sort(inDrawingOrder)
      return interactive
    },
    set(value) {
      interactive = value
    },
  })
}
