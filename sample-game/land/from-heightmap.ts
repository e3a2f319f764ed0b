// A real landscape as an island, shrunk so that its mountains fit in the view and can be crossed on foot.
import { cutHeightmap } from 'nearlands'
import type { Heightmap } from 'nearlands/formats'
import { clamp, type Field, smoothstep } from '../maths.js'

const PIECE = 32
/** The island's longer side, in metres: by the map's size, within limits. */
const sideFor = (cells: number): number => Math.max(clamp(cells * 12, 5000, 10_000), cells * 2)
const MOST_RELIEF = 520
/** How far beyond the map's edge the land has sunk into the sea. */
const COAST = 500

/** The height that becomes the shore, and how far the peaks rise above it. */
function rangeOf({ heights }: Heightmap): { shore: number; relief: number } {
  const step = Math.ceil(heights.length / 50_000) | 1
  const some = heights.filter((height, at) => at % step === 0 && Number.isFinite(height)).sort()
  const [low, top] = [some[some.length >> 6] ?? 0, some.at(-1) ?? 0]
  const shore = low <= 0 && top > 0 ? 0 : low
  return { shore, relief: top - shore }
}

/** Catmull-Rom, so that the map's coarse cells leave no creases. */
const curve = (a: number, b: number, c: number, d: number, t: number): number =>
  b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))

export function heightsFromMap(map: Heightmap, noise: Field): Field {
  const { shore, relief } = rangeOf(map)
  const real = map.cellSize ?? { x: 1, y: 1 }
  const cells = Math.max(map.width, map.height)
  const cell = sideFor(cells) / cells
  const shrink = cell / Math.min(real.x, real.y)
  const scale = relief > 0 ? Math.min(MOST_RELIEF / relief, map.cellSize ? shrink * 2.4 : Infinity) : 0
  const spacing = { x: real.x * shrink, y: real.y * shrink }
  const cut = cutHeightmap(map, { samples: PIECE + 1, spacing, flipRows: true })
  const pieces: (ArrayLike<number> | undefined)[] = new Array(cut.columns * cut.rows)

  const sample = (u: number, v: number): number => {
    const column = clamp(u, 0, cut.columns * PIECE - 1)
    const row = clamp(v, 0, cut.rows * PIECE - 1)
    const [across, along] = [Math.floor(column / PIECE), Math.floor(row / PIECE)]
    const at = along * cut.columns + across
    pieces[at] ??= cut.patch(across, along)?.heights
    return pieces[at]?.[(row % PIECE) * (PIECE + 1) + (column % PIECE)] ?? shore
  }
  return (x, y) => {
    const u = (x + cut.extent.x / 2) / cell
    const v = (y + cut.extent.y / 2) / cell
    const [column, row] = [Math.floor(u), Math.floor(v)]
    const inRow = (at: number): number =>
      curve(sample(column - 1, at), sample(column, at), sample(column + 1, at), sample(column + 2, at), u - column)
    const above = (curve(inRow(row - 1), inRow(row), inRow(row + 1), inRow(row + 2), v - row) - shore) * scale
    // A map's sea is flat at its shore's height. Here it needs a bed, and a level map must stay dry.
    const height = relief > 0 ? above - 3 + smoothstep(0, 2, above) * 4 : 8
    const outside = Math.hypot(Math.max(Math.abs(x) - cut.extent.x / 2, 0), Math.max(Math.abs(y) - cut.extent.y / 2, 0))
    return (height + 30) * smoothstep(COAST, 0, outside) - 30 + noise(x / 40, y / 40) * 0.5
  }
}
