// The shadow of a turned box on the ground, as the strips that it lies in.

import type { Place } from './edges.js'

export interface Outline {
  readonly middle: Place
  /** For each strip: its unit normal, and half its width. The first two lie along the axes. */
  readonly strips: readonly { readonly x: number; readonly y: number; readonly half: number }[]
}

/** `halves` are the box's half axes on the ground. `padding` grows it by a square with that half side. */
export function outlineOf(middle: Place, halves: readonly Place[], padding: number): Outline {
  const normals = [
    { x: 1, y: 0 },
    { x: 0, y: 1 },
  ]
  for (const { x, y } of halves) {
    const length = Math.hypot(x, y)
    if (length > 0) normals.push({ x: -y / length, y: x / length })
  }
  const strips = normals.map(({ x, y }) => {
    let half = (Math.abs(x) + Math.abs(y)) * padding
    for (const axis of halves) half += Math.abs(axis.x * x + axis.y * y)
    return { x, y, half }
  })
  return { middle, strips }
}

/** How far a place lies outside the furthest strip. It is below 0 inside the outline. */
export function gapToOutline({ middle, strips }: Outline, place: Place): number {
  let gap = -Infinity
  for (const { x, y, half } of strips)
    gap = Math.max(gap, Math.abs((place.x - middle.x) * x + (place.y - middle.y) * y) - half)
  return gap
}
