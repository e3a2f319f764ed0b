// A landscape as a ground for agents: a sheet of fine cells to walk on, and one of coarse cells for routes.

import { use } from '../../core/features.js'
import { reportMisspelt } from '../../core/names.js'
import { acrossAxis } from '../../kernels/spatial/axes.js'
import { EVERYWHERE, grow, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { probePyramid } from '../../kernels/terrain/pyramid/surface.js'
import { probe } from '../../kernels/terrain/surface.js'
import { BLOCK, blockOfKey } from '../../kernels/walking/blocks.js'
import type { Outline } from '../../kernels/walking/outline.js'
import { doubtWays } from '../agents/groups.js'
import { type Crowd, type Ground, ROUTE } from '../agents/state.js'
import { takeUpStamps } from '../landscape/changes.js'
import type { GroundCause, Land } from '../landscape/land.js'
import { retryTasks } from '../loading/task-queues.js'
import { requestOfEntity } from '../objects/state.js'
import { describeProp, propKindsOf, propsIn } from '../props/list.js'
import { placingProps } from '../props/props.js'
import { type Placing, propKindOf } from '../props/state.js'
import { scattering } from '../scatter/plantings.js'
import { batchesOf, plantsIn } from '../scatter/single-plants.js'
import type { Planting, Plantings } from '../scatter/state.js'
import { addProp, addTrunk, type Limits, outlineOfProp, wallsOfCoarseGround, wallsOfGround } from './cells.js'
import { markStale, type Sheet, sweepBlocks, takeCells, useAround, wallsOf, waysOver } from './sheets.js'

export interface WalkRules extends Limits {
  readonly landscape: number
  readonly cellSize: number
  /** By batch: a trunk's radius. */
  readonly trunks: ReadonlyMap<string, number>
  readonly props: readonly string[]
}

interface WalkGrid {
  readonly crowd: Crowd
  readonly rules: WalkRules
  readonly plantings: Plantings
  readonly placing: Placing
  /** The fine and the coarse one, while there is a land. */
  sheets: Sheet[]
  /** The game time of the next sweep. */
  sweepAt: number
}

/** A coarse cell's side, in fine cells. */
const COARSE = 16
/** A plant or a prop may be this many times its own size. */
const LARGEST_SCALE = 4
/** So often, in milliseconds, it lets go of what is not in use, and asks again for what has failed. */
const SWEEP_MS = 2000

function boxesOf({ rules, placing }: WalkGrid): Map<string, Float64Array> {
  const kinds = [...placing.byEntity.values()].filter(({ record }) => rules.props.includes(record.name))
  return new Map(kinds.map(({ record, box }) => [record.name, box]))
}

function marginOf(grid: WalkGrid): number {
  const corners = [...boxesOf(grid).values()].map((box) => Math.max(...box.map(Math.abs)) * Math.SQRT2)
  return Math.max(0, ...grid.rules.trunks.values(), ...corners) * LARGEST_SCALE
}

const blocksWith = ({ trunks }: WalkRules, land: Land | undefined, planting: Planting): boolean =>
  planting.land === land && trunks.has(planting.species.batch)

function buildFine(grid: WalkGrid, { land, plantings, margin }: Sheet, area: Rectangle): Uint8Array {
  const { rules, placing } = grid
  const walls = wallsOfGround(land.pyramid, rules, area)
  const across = acrossAxis(land.pyramid.up)
  for (const planting of plantings) {
    const radius = rules.trunks.get(planting.species.batch) ?? 0
    for (const { x, y, z, scale } of plantsIn(grid.plantings, planting, grow(area, radius * LARGEST_SCALE)))
      addTrunk(walls, area, x, across === 1 ? y : z, radius * scale)
  }
  const boxes = boxesOf(grid)
  for (const prop of boxes.size > 0 ? propsIn(placing, rules.props, grow(area, margin)) : [])
    addProp(walls, area, prop, boxes.get(prop.kind) as Float64Array, across)
  return walls
}

function sheetsOver(grid: WalkGrid, land: Land): Sheet[] {
  const { rules } = grid
  const { pyramid } = land
  const side = rules.cellSize * COARSE
  const level = Math.min(Math.max(Math.round(Math.log2(side / 2 / pyramid.spacing)), 0), pyramid.top)
  const empty = () => ({ land, blocks: new Map(), last: undefined, update: 0, failed: new Set<never>() })
  const fine: Sheet = {
    ...empty(),
    plantings: [...grid.plantings.byEntity.values()].filter((planting) => blocksWith(rules, land, planting)),
    side: rules.cellSize,
    level: 0,
    margin: marginOf(grid),
    build: (area) => buildFine(grid, fine, area),
  }
  const build = (area: Rectangle): Uint8Array => wallsOfCoarseGround(pyramid, level, rules, area)
  return [fine, { ...empty(), plantings: [], side, level, margin: 0, build }]
}

/** Whether its sheets were made from the land and the scatters that there are now. */
function isCurrent({ rules, plantings, sheets }: WalkGrid, land: Land | undefined): boolean {
  if (sheets.length === 0) return land === undefined
  let count = 0
  for (let i = 0; i < plantings.members.count; i++) {
    const planting = plantings.byEntity.get(plantings.members.ids[i])
    if (!planting || !blocksWith(rules, land, planting)) continue
    if (!sheets[0].plantings.includes(planting)) return false
    count++
  }
  return sheets[0].land === land && count === sheets[0].plantings.length
}

/** What a field has read stays loaded, so that it hears of every change there. */
function sweep({ sheets }: WalkGrid, { groups }: Ground): void {
  for (const { fields } of groups) {
    for (const [level, field] of fields.entries()) {
      for (const key of field?.nodes.pagesByKey.keys() ?? []) {
        const [column, row] = blockOfKey(key)
        if (field) useAround(sheets[+(level === ROUTE)], field.nodes.ways, column, row)
      }
    }
  }
  for (const sheet of sheets) {
    sweepBlocks(sheet, false)
    for (const queue of sheet.failed) retryTasks(queue)
    sheet.failed.clear()
  }
}

const point = new Float64Array(3)

function stand({ crowd, sheets }: WalkGrid, eid: number): void {
  const { position, up } = crowd.context.settings
  const across = up === 'z' ? position.y : position.z
  const height = up === 'z' ? position.z : position.y
  if (!across || !height || sheets.length === 0) return
  point[0] = position.x[eid]
  point[acrossAxis(up)] = across[eid]
  if (probePyramid(sheets[0].land.pyramid, point, false)) height[eid] = probe.height
}

function isLoadedUnder({ sheets }: WalkGrid, body: Float64Array): boolean {
  if (sheets.length === 0) return false
  const { side, land } = sheets[0]
  const column = Math.floor((body[0] - land.pyramid.originU) / (side * BLOCK)) | 0
  const row = Math.floor((body[1] - land.pyramid.originV) / (side * BLOCK)) | 0
  return wallsOf(sheets[0], column, row) !== undefined
}

/** A prop blocks whole cells, so it may reach a cell further than its box. */
function outlineOfBlocker(grid: WalkGrid, eid: number, padding: number): Outline | undefined {
  const { placing, rules } = grid
  const { requests, entities } = placing.streaming
  const index = requests.indices[requestOfEntity(entities, eid)]
  const kind = index ? propKindOf(placing, index) : undefined
  const prop = kind && rules.props.includes(kind.record.name) ? describeProp(placing, kind, index) : undefined
  const across = acrossAxis(placing.context.settings.up)
  return kind && prop && outlineOfProp(prop, kind.box, across, padding + rules.cellSize)
}

export function groundOfLand(crowd: Crowd, eid: number, rules: WalkRules): Ground {
  const { context } = crowd
  const [plantings, placing] = [use(context, scattering), use(context, placingProps)]
  const grid: WalkGrid = { crowd, rules, plantings, placing, sheets: [], sweepAt: -Infinity }
  function noteChange(sheet: Sheet | undefined, area: Rectangle): void {
    if (sheet && markStale(sheet, area)) doubtWays(ground, grow(area, sheet.margin))
  }
  function onGround(area: Rectangle, cause: GroundCause): void {
    if (typeof cause === 'string')
      for (const sheet of grid.sheets) noteChange(sheet, grow(area, sheet.land.pyramid.spacing))
  }
  function onPlants(planting: Planting, area: Rectangle): void {
    if (rules.trunks.has(planting.species.batch)) noteChange(grid.sheets[0], area)
  }
  function onProps(kind: string, area: Rectangle): void {
    if (!rules.props.includes(kind) || grid.sheets.length === 0) return
    if (marginOf(grid) > grid.sheets[0].margin) layOver(undefined)
    else noteChange(grid.sheets[0], area)
  }
  function layOver(land: Land | undefined): void {
    for (const sheet of grid.sheets) sweepBlocks(sheet, true)
    grid.sheets[0]?.land.onGround.delete(onGround)
    grid.sheets = land ? sheetsOver(grid, land) : []
    land?.onGround.add(onGround)
    ground.routes = land && waysOver(grid.sheets[1], 1e-3, 1e-3)
    doubtWays(ground, EVERYWHERE)
  }
  const ground: Ground = {
    eid,
    across: context.settings.up === 'z' ? 'y' : 'z',
    obstacles(edges) {
      if (grid.sheets.length > 0) takeCells(edges, grid.sheets[0])
    },
    groups: new Set(),
    changes: 0,
    update() {
      const land = plantings.lands.byEntity[rules.landscape]
      if (!isCurrent(grid, land)) layOver(land)
      if (land && land.restamped.length > 0) takeUpStamps(land)
      for (let i = 0; i < grid.sheets.length; i++) grid.sheets[i].update++
      if (crowd.time < grid.sweepAt) return
      grid.sweepAt = crowd.time + SWEEP_MS
      sweep(grid, ground)
      reportMisspelt(context, "addWalkGrid's plants", [...rules.trunks.keys()], batchesOf(plantings))
      reportMisspelt(context, "addWalkGrid's props", rules.props, propKindsOf(placing))
    },
    waysFor: (halfX, halfY) => grid.sheets[0] && waysOver(grid.sheets[0], halfX, halfY),
    outlineOf: (goal, padding) => outlineOfBlocker(grid, goal, padding),
    bounded: undefined,
    routes: undefined,
    isReady: (body) => isLoadedUnder(grid, body),
    stand: (agent) => stand(grid, agent),
    end() {
      layOver(undefined)
      plantings.onPlants.delete(onPlants)
      placing.onProps.delete(onProps)
    },
  }
  plantings.onPlants.add(onPlants)
  placing.onProps.add(onProps)
  return ground
}
