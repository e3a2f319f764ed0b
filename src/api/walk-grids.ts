import { addEntity, type World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { setOwner } from '../core/owners.js'
import { addGround, crowding } from '../features/agents/crowd.js'
import { landOf } from '../features/landscape/lands.js'
import { groundOfLand } from '../features/walk-grids/walk-grid.js'
import { checkNames, checkOptions, checkPositive, refuse, show } from '../util/checks.js'

export interface WalkGridOptions {
  /** The side of a cell. One that anything reaches into is blocked. Default 1. */
  cellSize?: number
  /** The least and greatest slope that can be walked on, in degrees. Default [0, 35]. */
  slope?: readonly number[]
  /** The same for heights. Set the least to keep out of water. Default all. */
  height?: readonly number[]
  /** By a scatter's batch: a trunk's radius, which is multiplied by the plant's scale. */
  plants?: Record<string, number>
  /** The kinds of props that block, by their turned boxes. */
  props?: readonly string[]
}

/** A cell's side, in samples of the land. */
const FINEST = 1 / 64
const COARSEST = 32

function checkRange(name: string, range: readonly number[], least: number, most: number): readonly number[] {
  const isPair = Array.isArray(range) && range.length === 2 && range.every((end) => typeof end === 'number')
  if (!(isPair && least <= range[0] && range[0] <= range[1] && range[1] <= most))
    refuse(name, range, `the least and then the greatest, from ${least} to ${most}`)
  return [...range]
}

/** Says where agents can walk on a landscape. Returns a new entity for their `on`, which goes with the landscape. */
export function addWalkGrid(world: World, landscape: number, options: WalkGridOptions = {}): number {
  const context = contextOf(world)
  const { spacing } = landOf(context, landscape).pyramid
  checkOptions('addWalkGrid', options, ['cellSize', 'slope', 'height', 'plants', 'props'])
  const { cellSize = 1, slope = [0, 35], height = [-Infinity, Infinity], plants = {}, props = [] } = options
  if (checkPositive('cellSize', cellSize) < spacing * FINEST || cellSize > spacing * COARSEST)
    refuse('cellSize', cellSize, `from ${spacing * FINEST} to ${spacing * COARSEST} on this land`)
  if (typeof plants !== 'object' || plants === null || Array.isArray(plants))
    refuse('plants', plants, 'an object with a radius for each batch')
  const rules = {
    landscape,
    cellSize,
    slope: checkRange('slope', slope, 0, 90).map((degrees) => Math.tan((degrees * Math.PI) / 180)),
    height: checkRange('height', height, -Infinity, Infinity),
    trunks: new Map(
      Object.entries(plants).map(([batch, radius]) => [batch, checkPositive(`plants[${show(batch)}]`, radius)]),
    ),
    props: [...checkNames('props', props)],
  }
  const crowd = use(context, crowding)
  const eid = addEntity(world)
  addGround(crowd, groundOfLand(crowd, eid, rules))
  setOwner(context, eid, landscape)
  return eid
}
