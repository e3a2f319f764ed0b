// Coloured lines in the world, collected anew each frame.
import type { Box, Vector } from 'nearlands'
import { Geometry } from 'pixi.js'
import type { Game } from '../game/state.js'
import type { Rgb } from '../palette.js'
import { indexBuffer, vertexBuffer } from '../render/quads.js'
import { addMesh, destroyMesh, type PassName, type Stage, showMesh } from '../render/stage.js'

export interface Lines {
  /** Of the ends that are added from now on. */
  colour: Rgb
  /** Every two ends make a line. */
  end(x: number, y: number, z: number): void
  path(points: Vector[]): void
  box(box: Box, at?: number): void
  /** Shows what was added since the last call. */
  flush(game: Game): void
  destroy(): void
}

export function createLines(stage: Stage, pass: PassName, focus: () => Vector): Lines {
  const [buffer, indices] = [vertexBuffer(), indexBuffer()]
  const attributes = {
    aPosition: { buffer, format: 'float32x3', stride: 24, offset: 0 },
    aColour: { buffer, format: 'float32x3', stride: 24, offset: 12 },
  } as const
  const mesh = addMesh(stage, pass, new Geometry({ attributes, indexBuffer: indices, topology: 'line-list' }))
  let vertices = new Float32Array(0)
  let count = 0

  const lines: Lines = {
    colour: [255, 255, 255],
    end(x, y, z) {
      if (vertices.length === count * 6) {
        const more = new Float32Array((count * 2 + 1024) * 6)
        more.set(vertices)
        vertices = more
        indices.data = new Uint32Array(more.length / 6).map((_, index) => index)
      }
      const origin = focus()
      const at = count++ * 6
      vertices[at] = x - origin.x
      vertices[at + 1] = y - origin.y
      vertices[at + 2] = z - origin.z
      for (let channel = 0; channel < 3; channel++) vertices[at + 3 + channel] = lines.colour[channel] / 255
    },
    path(points) {
      for (let i = 1; i < points.length; i++) for (const { x, y, z } of [points[i - 1], points[i]]) lines.end(x, y, z)
    },
    box(box, at = 0) {
      // A corner's three bits say which of its coordinates are the greater ones. An edge flips one bit.
      const corner = (bits: number): void =>
        lines.end(box[at + (bits & 1) * 3], box[at + 1 + ((bits >> 1) & 1) * 3], box[at + 2 + (bits >> 2) * 3])
      for (let bits = 0; bits < 8; bits++) {
        for (let bit = 1; bit < 8; bit *= 2) {
          if (bits & bit) continue
          corner(bits)
          corner(bits | bit)
        }
      }
    },
    flush(game) {
      showMesh(mesh, game, focus(), count)
      if (count > 0) buffer.setDataWithSize(vertices, count * 6, true)
      count = 0
    },
    destroy: () => destroyMesh(mesh),
  }
  return lines
}
