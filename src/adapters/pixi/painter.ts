// What drawing a tile map needs of each Pixi.
import type { TileRectangle } from '../../formats.js'
import type { Display } from './backend.js'

export interface Group extends Display {
  alpha: number
  eventMode?: string
  addChild(child: never): unknown
  toLocal(point: { x: number; y: number }): { x: number; y: number }
}

export interface Picture<Texture = object> extends Group {
  texture: Texture
  tint: unknown
  rotation: number
  readonly scale: Display['position']
  readonly anchor: Display['position']
}

export interface Sampling {
  /** Texels for each pixel of the map. */
  readonly resolution: number
  readonly smooth: boolean
  readonly repeat: boolean
}

export interface Quads {
  readonly display: Group
  /** Call it after writing some quads. They are uploaded as it is next drawn. */
  update(name: Attribute, first: number, count: number): void
}

export type Attribute = 'positions' | 'uvs'
export const QUAD_BYTES = 32
/** Past this many, one upload of the whole buffer is quicker. */
const MOST_SPANS = 256

/** Adds to a list of first quads and ends. One that lies close behind the last joins it. */
export function addSpan(spans: number[], first: number, count: number, total: number): void {
  const last = spans.length - 2
  if (last >= 0 && first >= spans[last] && first <= spans[last + 1] + 8)
    spans[last + 1] = Math.max(spans[last + 1], first + count)
  else if (spans.length < MOST_SPANS * 2) spans.push(first, first + count)
  else spans.splice(0, spans.length, 0, total)
}

export interface Painter<Texture extends object = object> {
  textureOf(canvas: HTMLCanvasElement, sampling: Sampling): Texture
  frameOf(texture: Texture, rectangle: TileRectangle): Texture
  /** With the frames that were cut from it. */
  release(texture: Texture, frames: Iterable<Texture>): void
  createGroup(): Group
  createSprite(texture: Texture): Picture<Texture>
  /** Four corners for each quad. It is never batched, so that neighbours round their shared corners alike. */
  createQuads(texture: Texture, positions: Float32Array, uvs: Float32Array, indices: Uint32Array, tint: number): Quads
}
