// What each cell holds: what the game set, or else the file's tile, or else what is generated. Blocks are only a cache.
import { refuse, show } from '../../util/checks.js'
import { misuse, NearlandsError } from '../../util/error.js'
import { BLOCK, BLOCK_BITS, BLOCK_CELLS, cellInBlock, keyOfBlock } from '../walking/blocks.js'
import { ANY_DEPTH, changeAt, changesIn, depthsOf, recordChange } from './changes.js'
import { type Place, stepFrom, stepsBetween } from './grid.js'
import { nameTile, tileOfName } from './palette.js'
import { FLIP_DIAGONAL, GID_BITS, rectangleOf, tilesetIndexOf } from './pictures.js'
import { type Block, centreOf, type Generator, inRange, isTile, type Plane, planeAt } from './planes.js'
import { brushAt, createField, type Field, type Generated, patternAt } from './terrain-fields.js'
import { type Brush, pickTile, type Terrain, terrainsOf } from './terrains.js'
import type { TiledChunkData } from './types.js'

/** The blocks in one generation of a plane's cache. A path across 512² cells needs as many. */
const GENERATION = 1536

/** A key that is a small integer makes no garbage. Blocks that share one lie half a million cells apart. */
const slotOf = (column: number, row: number): number => ((column & 0x7fff) << 15) | (row & 0x7fff)

export const stacksOf = (plane: Plane, column: number, row: number): number =>
  (plane.files.get(keyOfBlock(column, row)) ?? []).reduce((most, { stack = 0 }) => Math.max(most, stack + 1), 1)

/** Checks what the game gives as a tile. A name gives the terrains that have it. */
export function readTile(plane: Plane, tile: unknown): Generated {
  const { tilesets, valueNames, layer } = plane
  if (typeof tile === 'string') {
    const terrains =
      valueNames || plane.orientation === 'hexagonal' ? new Map<string, Terrain[]>() : terrainsOf(tilesets)
    const named =
      terrains.get(tile) ?? +(Object.keys(valueNames ?? {}).find((value) => valueNames?.[+value] === tile) ?? 0)
    if (named) return named
    const own = tilesets.flatMap(({ terrainSets = [] }) => terrainSets.flatMap((set) => set.terrains))
    const names = [...new Set(terrains.size > 0 ? own : []), ...Object.values(valueNames ?? {})]
      .filter(Boolean)
      .map(show)
    const fix = names.length > 0 ? `Use ${names.join(', ')}` : 'It has none: use a gid'
    misuse(`layer ${show(layer.name)} has no terrain ${show(tile)}. ${fix}`)
  }
  const unsigned = readGid(tile)
  if (isTile(plane, unsigned)) return unsigned
  const spans = tilesets.map(({ name, firstGid, tileCount, images }) => {
    const last = Object.keys(images).reduce((most, id) => Math.max(most, +id), (tileCount ?? 1) - 1)
    return `${firstGid} to ${firstGid + last} (${show(name)})`
  })
  const known = valueNames ? Object.keys(valueNames) : spans
  misuse(
    `layer ${show(layer.name)} has no ${valueNames ? 'value' : 'gid'} ${show(tile)}. Use ${['0', ...known].join(', ')}`,
  )
}

/** A gid with flips is negative after JavaScript's `|`. */
export const readGid = (tile: unknown): number =>
  typeof tile === 'number' && (tile >>> 0 === tile || (tile | 0) === tile)
    ? tile >>> 0
    : refuse('tile', tile, 'a gid, an IntGrid value or the name of a terrain')

function noteOverlap(plane: Plane, gid: number): void {
  const tileset = plane.tilesets[tilesetIndexOf(plane.tilesets, gid & GID_BITS)]
  if (!tileset || plane.valueNames) return
  const { width, height } = rectangleOf(tileset, (gid & GID_BITS) - tileset.firstGid)
  const turned = gid & FLIP_DIAGONAL && plane.orientation !== 'hexagonal'
  const larger = (turned ? height : width) > plane.tileWidth || (turned ? width : height) > plane.tileHeight
  plane.overlaps ||= (larger && !tileset.fill) || tileset.offset.x !== 0 || tileset.offset.y !== 0
}

function copyChunk(plane: Plane, block: Block, chunk: TiledChunkData): void {
  const { stack = 0, gids, values, shifts, width } = chunk
  const [left, top] = [
    chunk.column + plane.shift.x - block.column * BLOCK,
    chunk.row + plane.shift.y - block.row * BLOCK,
  ]
  if (shifts) block.shifts[stack] ??= new Float32Array(BLOCK_CELLS * 3).map((_, i) => +(i % 3 === 2))
  for (let row = Math.max(top, 0); row < Math.min(top + chunk.height, BLOCK); row++) {
    for (let column = Math.max(left, 0); column < Math.min(left + width, BLOCK); column++) {
      const from = (row - top) * width + column - left
      const to = row * BLOCK + column
      block.gids[stack][to] = gids[from]
      if (values) block.tiles[to] = values[from]
      if (shifts) block.shifts[stack]?.set(shifts.subarray(from * 3, from * 3 + 3), to * 3)
    }
  }
}

/** Whether a cell of a plane's block is that plane's. */
const owns = (plane: Plane, column: number, row: number): boolean =>
  plane === plane.layer.rest ? planeAt(plane.layer, column, row) === plane : inRange(plane, column, row)

/** What is generated some steps from a block's first cell. The game is asked once about each, and a fault gives 0. */
function generatorFor(plane: Plane, block: Block, generate: Generator): (across: number, down: number) => Generated {
  const asked = new Map<number, Generated>()
  const checked = new Map<unknown, Generated>([[undefined, 0]])
  const place: Place = { x: 0, y: 0 }
  function ask({ x, y }: Place): Generated {
    try {
      const tile = generate(x, y)
      if (!checked.has(tile)) checked.set(tile, readTile(plane, tile))
      return checked.get(tile) as Generated
    } catch (error) {
      plane.cells.onFault(plane.layer.name, error)
      return 0
    }
  }
  return (across, down) => {
    const key = (across + 128) * 256 + down + 128
    const tile = asked.get(key) ?? ask(stepFrom(plane, block.column * BLOCK, block.row * BLOCK, across, down, place))
    asked.set(key, tile)
    return tile
  }
}

export function reportSeam({ cells, layer }: Plane, { set }: Brush, column: number, row: number): void {
  const problem = `the terrain set ${show(set.name)} has no tiles that join up at ${column}, ${row} of layer ${show(layer.name)}`
  cells.onFault(
    `${layer.name} ${set.name}`,
    new NearlandsError('file', `${problem}, so a seam shows. Add the transitions in Tiled`),
  )
}

function generateInto(plane: Plane, block: Block, generate: Generator): void {
  const { extent } = plane.cells
  const [left, top] = [block.column * BLOCK, block.row * BLOCK]
  const [place, steps]: Place[] = [
    { x: 0, y: 0 },
    { x: 0, y: 0 },
  ]
  const at = generatorFor(plane, block, generate)
  const fields = new Map<Brush, Field>()
  const hasTerrains = terrainsOf(plane.tilesets).size > 0
  // A staggered block is a diamond in steps.
  const range = plane.stagger ? [-1, -BLOCK, BLOCK * 1.5, BLOCK] : [0, 0, BLOCK - 1, BLOCK - 1]
  function tileAt(column: number, row: number): number {
    place.x = column
    place.y = row
    const { x: across, y: down } = stepsBetween(plane, left, top, place, steps)
    const own = at(across, down)
    const brush = hasTerrains && (own === 0 || typeof own !== 'number') ? brushAt(at, across, down) : undefined
    if (!brush) return own as number
    const field = fields.get(brush) ?? createField(brush, range, at)
    fields.set(brush, field)
    const pattern = patternAt(field, across, down, own === 0, () => reportSeam(plane, brush, column, row))
    return pattern ? pickTile(pattern, column, row) : 0
  }
  for (let cell = 0, last = 0; cell < BLOCK_CELLS; cell++) {
    const [column, row] = [left + (cell & (BLOCK - 1)), top + (cell >> BLOCK_BITS)]
    if (block.tiles[cell] || !owns(plane, column, row)) continue
    const { x, y } = centreOf(plane, column, row, place)
    if (extent && (x < extent[0] || y < extent[1] || x > extent[2] || y > extent[3])) continue
    const tile = tileAt(column, row)
    if (tile) writeCell(plane, block, cell, tile)
    if (tile !== last && plane.reach > 0) noteOverlap(plane, tile)
    last = tile
  }
}

/** LDtk's rules are not run, so an IntGrid value leaves the tiles that are drawn as they are. */
function writeCell({ valueNames }: Plane, { tiles, gids, shifts }: Block, cell: number, tile: number): void {
  tiles[cell] = tile
  if (valueNames) return
  for (let stack = 0; stack < gids.length; stack++) gids[stack][cell] = stack ? 0 : tile
  shifts[0]?.set([0, 0, 1], cell * 3)
}

function changeCell(plane: Plane, block: Block, cell: number, tile: number): void {
  block.first ??= block.tiles.slice()
  block.shapesReach = undefined
  writeCell(plane, block, cell, tile)
  if (plane.reach > 0) noteOverlap(plane, tile)
}

function buildBlock(plane: Plane, column: number, row: number): Block {
  const gids = Array.from({ length: stacksOf(plane, column, row) }, () => new Uint32Array(BLOCK_CELLS))
  const tiles = plane.valueNames || gids.length > 1 ? new Uint32Array(BLOCK_CELLS) : gids[0]
  const block: Block = { column, row, tiles, gids, shifts: [], first: undefined, shapesReach: undefined }
  for (const chunk of plane.files.get(keyOfBlock(column, row)) ?? []) copyChunk(plane, block, chunk)
  for (const level of plane.valueNames || gids.length === 1 ? [] : gids)
    for (let cell = 0; cell < BLOCK_CELLS; cell++) tiles[cell] = level[cell] || tiles[cell]
  const generate = plane.cells.generate.get(plane.layer.name)
  if (generate) generateInto(plane, block, generate)
  for (const depth of depthsOf(plane)) {
    for (const [cell, name] of changesIn(plane.cells, plane.layer, depth, keyOfBlock(column, row)) ?? []) {
      const tile = tileOfName(plane, name)
      if (tile >= 0 && owns(plane, column * BLOCK + (cell & (BLOCK - 1)), row * BLOCK + (cell >> BLOCK_BITS)))
        changeCell(plane, block, cell, tile)
    }
  }
  return block
}

/** By a block's own column and row. */
export function blockAt(plane: Plane, column: number, row: number): Block {
  const slot = slotOf(column, row)
  const recent = plane.blocks.get(slot)
  if (recent !== undefined && recent.column === column && recent.row === row) return recent
  const old = plane.older.get(slot)
  const block = old?.column === column && old.row === row ? old : buildBlock(plane, column, row)
  plane.older.delete(slot)
  if (plane.blocks.size >= GENERATION) {
    plane.older = plane.blocks
    plane.blocks = new Map()
  }
  plane.blocks.set(slot, block)
  return block
}

export const tileIn = (plane: Plane, column: number, row: number): number =>
  blockAt(plane, column >> BLOCK_BITS, row >> BLOCK_BITS).tiles[cellInBlock(column, row)]

export function forgetBlock({ blocks, older }: Plane, column: number, row: number): void {
  blocks.delete(slotOf(column, row))
  older.delete(slotOf(column, row))
}

export function forgetBlocks(plane: Plane): void {
  plane.blocks.clear()
  plane.older.clear()
  plane.revision++
}

/** Sets a tile that the plane can hold. Returns whether the cell held another. */
export function putTile(plane: Plane, column: number, row: number, tile: number): boolean {
  const block = blockAt(plane, column >> BLOCK_BITS, row >> BLOCK_BITS)
  const cell = cellInBlock(column, row)
  const isFirst = (block.first ?? block.tiles)[cell] === tile
  const { cells, layer, depth = ANY_DEPTH } = plane
  const liesOverChange = depth !== ANY_DEPTH && changeAt(cells, layer, ANY_DEPTH, column, row) !== undefined
  recordChange(cells, layer, depth, column, row, isFirst && !liesOverChange ? undefined : nameTile(plane, tile))
  if (block.tiles[cell] === tile) return false
  // The file's stack and shifts come back with its tile.
  if (isFirst && (block.gids.length > 1 || block.shifts.length > 0)) forgetBlock(plane, block.column, block.row)
  else changeCell(plane, block, cell, tile)
  return true
}
