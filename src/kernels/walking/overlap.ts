// Whether a body lies in some shapes.

import { EDGE, type Edges, IS_SOLID } from './edges.js'
import { HALF, SLACK } from './sweep.js'

/** The edges must be those of whole shapes. A body that only touches one is not in it. */
export function overlaps({ numbers, length }: Edges, body: Float64Array): boolean {
  const [x, y] = body
  const [halfX, halfY] = [body[HALF] - body[SLACK], body[HALF + 1] - body[SLACK]]
  // How many solids the middle lies in: those that a ray along x leaves, less those that it enters.
  let depth = 0
  for (let at = 0; at < length; at += EDGE) {
    const [fromX, fromY, toX, toY, normalX, normalY] = numbers.subarray(at)
    const isBeside =
      Math.max(fromX, toX) <= x - halfX ||
      Math.min(fromX, toX) >= x + halfX ||
      Math.max(fromY, toY) <= y - halfY ||
      Math.min(fromY, toY) >= y + halfY
    const ahead = (x - fromX) * normalX + (y - fromY) * normalY
    if (!isBeside && Math.abs(ahead) < Math.abs(normalX) * halfX + Math.abs(normalY) * halfY) return true
    const isCrossed = fromY > y !== toY > y && x < fromX + ((y - fromY) * (toX - fromX)) / (toY - fromY)
    if (isCrossed && numbers[at + IS_SOLID]) depth += Math.sign(normalX)
  }
  return depth > 0
}
