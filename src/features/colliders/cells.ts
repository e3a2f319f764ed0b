// One square of colliders: its ground, its plants and its props, for whatever physics engine the adapter brings.

import { acrossAxis } from '../../kernels/spatial/axes.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { boxOver } from '../../kernels/spatial/rectangle.js'
import { differenceAt } from '../../kernels/terrain/pyramid/edits.js'
import { type Pyramid, sampleAt, TILE_CELLS, tileAt } from '../../kernels/terrain/pyramid/pyramid.js'
import { probePyramid } from '../../kernels/terrain/pyramid/surface.js'
import { probe } from '../../kernels/terrain/surface.js'
import { countSamples, rangeOf, type SampleRange } from '../landscape/finest.js'
import { type Heightfield, layOutHeightfield } from '../landscape/heightfield.js'
import { type Prop, propsIn } from '../props/list.js'
import type { Placing } from '../props/state.js'
import type { Plant } from '../scatter/plant.js'
import { plantsIn } from '../scatter/single-plants.js'
import type { Planting, Plantings } from '../scatter/state.js'

/** What an adapter does with its engine's colliders. */
export interface Physics<Collider> {
  /** Returns the collider that now stands for this ground, which may be the old one, or undefined if it is all hole. */
  setGround(old: Collider | undefined, ground: Heightfield): Collider | undefined
  addPlant(plant: Plant, batch: string): Collider | undefined
  addProp(prop: Prop): Collider | undefined
  remove(collider: Collider): void
  /** Once a frame, after the colliders. `hasLost` says that some ground has gone since the last time. */
  followBodies(hasLost: boolean): void
  /** All its colliders have been removed, for good. */
  end(): void
}

export interface ColliderCell<Collider> {
  readonly area: Rectangle
  ground: Collider | undefined
  /** What the ground's collider was made from. */
  heights: Float32Array | undefined
  /** By a plant's id, and its place. */
  readonly plants: Map<string, Collider | undefined>
  /** By all of a prop but its data. */
  readonly props: Map<string, { data: unknown; collider: Collider | undefined }>
}

const point = new Float64Array(3)

/** The finest heights that are loaded, with NaN for a hole and where there are none. */
function heightsIn(pyramid: Pyramid, range: SampleRange): Float32Array {
  const { originU, originV, spacing, width, depth, edits, up } = pyramid
  const columns = range[2] - range[0] + 1
  const tile = tileAt(pyramid, 0, Math.floor(range[0] / TILE_CELLS), Math.floor(range[1] / TILE_CELLS))
  return new Float32Array(countSamples(range)).map((_, at) => {
    const [u, v] = [range[0] + (at % columns), range[1] + Math.floor(at / columns)]
    const [i, j] = tile ? [u - tile.column * TILE_CELLS, v - tile.row * TILE_CELLS] : [Infinity, Infinity]
    if (Number.isNaN(differenceAt(edits, u, v))) return NaN
    if (tile && Math.max(i, j) <= TILE_CELLS) return tile.heights[sampleAt(i, j)]
    point[0] = originU + Math.min(u, width) * spacing
    point[acrossAxis(up)] = originV + Math.min(v, depth) * spacing
    return probePyramid(pyramid, point, false, true) ? probe.height : NaN
  })
}

export function followGround<Collider>(
  physics: Physics<Collider>,
  cell: ColliderCell<Collider>,
  pyramid: Pyramid | undefined,
): void {
  const { area, ground } = cell
  const range = pyramid && rangeOf(pyramid, Float64Array.from(boxOver(area, acrossAxis(pyramid.up), 0)), true)
  if (!pyramid || !range || range[2] <= range[0] || range[3] <= range[1]) {
    cell.ground = cell.heights = undefined
    if (ground) physics.remove(ground)
    return
  }
  const heights = heightsIn(pyramid, range)
  if (cell.heights?.length === heights.length && cell.heights.every((old, at) => Object.is(old, heights[at]))) return
  const holes = [...heights.keys()].filter((at) => Number.isNaN(heights[at]))
  cell.heights = heights
  cell.ground = physics.setGround(ground, layOutHeightfield(pyramid, range, heights, holes))
}

export function followPlants<Collider>(
  physics: Physics<Collider>,
  { area, plants }: ColliderCell<Collider>,
  plantings: Plantings,
  own: readonly Planting[],
): void {
  const gone = new Set(plants.keys())
  for (const planting of own) {
    for (const plant of plantsIn(plantings, planting, area)) {
      const name = `${plant.id} ${plant.x} ${plant.y} ${plant.z} ${plant.scale}`
      // One on the far edge is the next square's.
      const isOwn = plant.x < area.right && (planting.land.pyramid.up === 'z' ? plant.y : plant.z) < area.far
      if (isOwn && !gone.delete(name)) plants.set(name, physics.addPlant(plant, planting.species.batch))
    }
  }
  for (const name of gone) {
    const collider = plants.get(name)
    plants.delete(name)
    if (collider) physics.remove(collider)
  }
}

export function followProps<Collider>(
  physics: Physics<Collider>,
  { area, props }: ColliderCell<Collider>,
  placing: Placing,
  kinds: readonly string[],
): void {
  const wanted = new Map<string, Prop>()
  for (const prop of kinds.length > 0 ? propsIn(placing, kinds, area) : [])
    wanted.set(JSON.stringify({ ...prop, data: undefined }), prop)
  for (const [name, { data, collider }] of props) {
    if (wanted.has(name) && wanted.get(name)?.data === data) continue
    props.delete(name)
    if (collider) physics.remove(collider)
  }
  for (const [name, prop] of wanted)
    if (!props.has(name)) props.set(name, { data: prop.data, collider: physics.addProp(prop) })
}
