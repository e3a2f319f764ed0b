// Pictures as quads of four vertices each.
import { Buffer, BufferUsage, Geometry } from 'pixi.js'
import { FOOT, FRAMES } from '../art/sprites.js'

/** Floats for each vertex: the foot (3), the corner and its place in the atlas (4), the light, the slope (2). */
const VERTEX = 10
export const QUAD_FLOATS = VERTEX * 4

/** Filled in and reused, to make no garbage. */
export const quad = {
  sprite: 0,
  x: 0.5,
  y: 0.5,
  z: 0.5,
  scale: 0.5,
  facing: 1,
  tilt: 0.5,
  light: 0.5,
  slopeX: 0.5,
  slopeY: 0.5,
}

export function writeQuad(vertices: Float32Array, index: number, areas: number[][]): void {
  const { width, height } = FRAMES[quad.sprite]
  const area = areas[quad.sprite]
  const [sin, cos] = [Math.sin(quad.tilt), Math.cos(quad.tilt)]
  for (let corner = 0, at = index * QUAD_FLOATS; corner < 4; corner++, at += VERTEX) {
    const [right, top] = [corner & 1, corner >> 1]
    const across = (right - 0.5) * width * quad.scale * quad.facing
    const up = (top - FOOT) * height * quad.scale
    vertices[at] = quad.x
    vertices[at + 1] = quad.y
    vertices[at + 2] = quad.z
    vertices[at + 3] = across * cos + up * sin
    vertices[at + 4] = up * cos - across * sin
    vertices[at + 5] = area[right * 2]
    vertices[at + 6] = area[3 - top * 2]
    vertices[at + 7] = quad.light
    vertices[at + 8] = quad.slopeX
    vertices[at + 9] = quad.slopeY
  }
}

const TRIANGLES = [0, 1, 2, 2, 1, 3]

export const quadIndices = (count: number): Uint32Array<ArrayBuffer> =>
  new Uint32Array(count * 6).map((_, at) => Math.floor(at / 6) * 4 + TRIANGLES[at % 6])

export const vertexBuffer = (data = new Float32Array(QUAD_FLOATS)): Buffer =>
  new Buffer({ data, usage: BufferUsage.VERTEX | BufferUsage.COPY_DST, shrinkToFit: false })

export const indexBuffer = (data = new Uint32Array(6)): Buffer =>
  new Buffer({ data, usage: BufferUsage.INDEX | BufferUsage.COPY_DST, shrinkToFit: false })

export function quadGeometry(buffer: Buffer, indices: Buffer): Geometry {
  const stride = VERTEX * 4
  return new Geometry({
    indexBuffer: indices,
    attributes: {
      aPosition: { buffer, stride, offset: 0, format: 'float32x3' },
      aCorner: { buffer, stride, offset: 12, format: 'float32x4' },
      aLook: { buffer, stride, offset: 28, format: 'float32x3' },
    },
  })
}
