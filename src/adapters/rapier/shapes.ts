// The geometry of colliders, which needs nothing of Rapier's.

import type { Heightfield, Vector } from '../../api/index.js'

export type Rotation = Vector & { w: number }

/** A height field's triangles but those at a hole, in its own space, so that either can take the other's place. */
export function triangulate({ rows, columns, heights, scale, holes }: Heightfield): [Float32Array, Uint32Array] {
  const [vertices, indices, missing] = [new Float32Array(heights.length * 3), [] as number[], new Set(holes)]
  for (let at = 0; at < heights.length; at++) {
    const [column, row] = [Math.floor(at / (rows + 1)), at % (rows + 1)]
    vertices.set([(column / columns - 0.5) * scale.x, heights[at] || 0, (row / rows - 0.5) * scale.z], at * 3)
    if (column === columns || row === rows) continue
    const beside = at + rows + 1
    for (const corners of [
      [at, at + 1, beside],
      [at + 1, beside + 1, beside],
    ])
      if (!corners.some((corner) => missing.has(corner))) indices.push(...corners)
  }
  return [vertices, Uint32Array.from(indices)]
}

/** First `b`, then `a`. */
export const multiply = (a: Rotation, b: Rotation): Rotation => ({
  x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
  y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
  z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
  w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
})

export const rotate = (by: Rotation, { x, y, z }: Vector): Vector =>
  multiply(multiply(by, { x, y, z, w: 0 }), { x: -by.x, y: -by.y, z: -by.z, w: by.w })

/** Turns a shape that stands along y, as Rapier's do, about that axis, and stands it along the world's up. */
export function uprightFor(up: 'y' | 'z', turn: number): Rotation {
  const turned = { x: 0, y: Math.sin(turn / 2), z: 0, w: Math.cos(turn / 2) }
  return up === 'y' ? turned : multiply({ x: Math.SQRT1_2, y: 0, z: 0, w: Math.SQRT1_2 }, turned)
}

/** The height of a field's triangles under a point of the world. NaN at a hole, and beside the field or on its far edges. */
export function heightOnField(
  { rows, columns, heights, scale, position, rotation }: Heightfield,
  point: Vector,
): number {
  const offset = { x: point.x - position.x, y: point.y - position.y, z: point.z - position.z }
  const { x, z } = rotate({ ...rotation, w: -rotation.w }, offset)
  const [u, v] = [(x / scale.x + 0.5) * columns, (z / scale.z + 0.5) * rows]
  if (!(u >= 0 && v >= 0 && u < columns && v < rows)) return NaN
  const [across, along] = [u % 1, v % 1]
  const at = Math.floor(u) * (rows + 1) + Math.floor(v)
  const [second, third] = [heights[at + 1], heights[at + rows + 1]]
  if (across + along <= 1) return heights[at] * (1 - across - along) + second * along + third * across
  return heights[at + rows + 2] * (across + along - 1) + second * (1 - across) + third * (1 - along)
}
