// Paints every sprite onto one canvas, and the grain that the ground is mottled with.

import { createNoise4D } from 'simplex-noise'
import { mix, randomFrom } from '../maths.js'
import { createBrush, type Painter } from './brush.js'
import { creatures } from './creatures.js'
import { hamlet } from './hamlet.js'
import { plants } from './plants.js'
import { FOOT, FRAMES, type SpriteName } from './sprites.js'
import { things } from './things.js'

const WIDTH = 2048
const HEIGHT = 3072
/** Keeps neighbours from bleeding into each other in the smaller mipmaps. */
const GAP = 14
const PAINTERS: Record<SpriteName, Painter> = { ...plants, ...creatures, ...things, ...hamlet }

export interface Atlas {
  canvas: HTMLCanvasElement
  /** By sprite: left, top, right, bottom, from 0 to 1. */
  areas: number[][]
  /** Whether a sprite has paint at a place, in shares of its width and of its height from the lower left. */
  isPainted(sprite: number, across: number, up: number): boolean
}

export function paintAtlas(): Atlas {
  const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT })
  const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D
  let [left, top, bottom] = [GAP, GAP, 0]
  const areas = FRAMES.map(({ name, frame, width, height, pixels }, sprite) => {
    const scale = pixels / height
    if (left + width * scale + GAP > WIDTH) [left, top] = [GAP, bottom + GAP]
    bottom = Math.max(bottom, top + pixels)
    if (bottom > HEIGHT) throw new Error(`The atlas has no room for "${name}". Give some sprites fewer pixels.`)
    context.setTransform(scale, 0, 0, -scale, left + (width * scale) / 2, top + pixels * (1 - FOOT))
    PAINTERS[name](createBrush(context, randomFrom(sprite)), frame)
    const area = [left, top, left + width * scale, top + pixels].map((edge, i) => edge / (i % 2 ? HEIGHT : WIDTH))
    left += Math.ceil(width * scale) + GAP
    return area
  })
  const isPainted = (sprite: number, across: number, up: number): boolean => {
    const [left, top, right, bottom] = areas[sprite]
    // The shaders draw from an alpha of 0.35 on.
    return context.getImageData(mix(left, right, across) * WIDTH, mix(bottom, top, up) * HEIGHT, 1, 1).data[3] > 89
  }
  return { canvas, areas, isPainted }
}

export const GRAIN_SIZE = 128

/** RGBA noise that tiles, from broad in red to fine in alpha. Each axis is a circle in the noise's four dimensions. */
export function paintGrain(): Uint8Array {
  const noise = createNoise4D(randomFrom(1))
  return new Uint8Array(GRAIN_SIZE ** 2 * 4).map((_, at) => {
    const [u, v] = [(at >> 2) % GRAIN_SIZE, (at >> 2) / GRAIN_SIZE].map(
      (step) => (Math.floor(step) / GRAIN_SIZE) * 2 * Math.PI,
    )
    const octave = (radius: number): number =>
      noise(Math.cos(u) * radius, Math.sin(u) * radius, Math.cos(v) * radius, Math.sin(v) * radius)
    const radius = [0.4, 0.9, 2, 4][at & 3]
    return 128 + (octave(radius) * 0.7 + octave(radius * 2.3) * 0.3) * 127
  })
}
