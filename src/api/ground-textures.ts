import type { World } from 'bitecs'
import { streamGroundTextures } from '../../systems/stream-ground-textures.js'
import { groundTextureComponent } from '../core/components.js'
import { type Context, contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { addOwnEntity } from '../core/tracking.js'
import type { Clipmap } from '../features/ground-textures/state.js'
import { frameFor, MOST_LEVELS, readClipmap, textureOf, texturing } from '../features/ground-textures/textures.js'
import { baseOf, repaint, stampedOf, texelsOf } from '../features/ground-textures/tiles.js'
import { countSamples, differencesIn, rangeOf, type SampleRange } from '../features/landscape/finest.js'
import { keyOfTile } from '../features/landscape/land.js'
import { landOf } from '../features/landscape/lands.js'
import type { ReadTile } from '../features/landscape/reads.js'
import { forEachSample, withTiles } from '../features/landscape/reads.js'
import { areaOfRange, markEdited } from '../features/landscape/sheet.js'
import { acrossAxis, fromGround } from '../kernels/spatial/axes.js'
import { type Box, type GroundPoint, readBox, type Vector } from '../kernels/spatial/box.js'
import { writeRuns } from '../kernels/terrain/pyramid/edits.js'
import { readPlace } from '../kernels/terrain/surface.js'
import { TEXEL_SIDE, type TexelSource, TILE_TEXELS } from '../kernels/terrain/texels.js'
import { checkFunction, checkOptions, checkPositive, refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'

export interface GroundTextureOptions {
  /** Names it in a stamp's `paint`, in a detector's `kinds` and in the save. */
  name: string
  /** Without it, all is 0 until it is painted. */
  texels?: TexelSource
  /** Between the texels of the finest level. Default the landscape's. */
  spacing?: number
  /** Texels along the side of each level's window: 256, 512, 1,024 or 2,048. Larger is sharper far off. Default 512. */
  size?: number
}

/** Streams four bytes for each texel over a landscape. Returns a new entity, which goes with the landscape. */
export function addGroundTexture(world: World, land: number, options: GroundTextureOptions): number {
  const context = contextOf(world)
  checkOptions('addGroundTexture', options, ['name', 'texels', 'spacing', 'size'])
  const [textures, state] = [use(context, texturing), landOf(context, land)]
  const { name, texels: source, spacing = state.pyramid.spacing, size = 512 } = options
  if (typeof name !== 'string') refuse('name', name, 'a string')
  if (textures.list.some((other) => other.name === name))
    misuse(`a ground texture has the name ${show(name)} already. Give each its own`)
  if (source !== undefined) checkFunction('texels', source)
  if (![256, 512, 1024, 2048].includes(size)) refuse('size', size, '256, 512, 1024 or 2048')
  if (frameFor(state, { spacing: checkPositive('spacing', spacing), size }).top >= MOST_LEVELS)
    refuse('spacing', spacing, `large enough for ${MOST_LEVELS} levels to cover the landscape's reach`)
  context.systems.streamGroundTextures = streamGroundTextures
  const eid = addOwnEntity(use(context, groundTextureComponent), { landscape: land, name, spacing })
  const texture = { eid, landscape: land, name, source, spacing, size, clipmap: undefined }
  textures.list.push(texture)
  readClipmap(textures, texture)
  return eid
}

function clipmapOf(context: Context, eid: number): Clipmap {
  const texture = textureOf(context, eid)
  landOf(context, texture.landscape)
  return readClipmap(use(context, texturing), texture) as Clipmap
}

/** For each channel, the runs of differences from `base` that `paint` leaves. */
function runsOf(
  { frame, channels }: Clipmap,
  range: SampleRange,
  base: Uint8ClampedArray,
  paint: (rgba: Uint8ClampedArray, point: Vector) => void,
): number[][][] {
  const { up, originU, originV, spacing } = frame
  const differences = channels.map(({ edits }) => differencesIn(edits, range))
  const runs = channels.map((): number[][] => [])
  const [rgba, before] = [new Uint8ClampedArray(4), new Uint8ClampedArray(4)]
  for (let j = 0, at = 0; at < base.length; j++) {
    for (const rows of runs) rows.push([range[0], range[1] + j])
    for (let i = 0; i <= range[2] - range[0]; i++, at += 4) {
      for (let k = 0; k < 4; k++) before[k] = rgba[k] = base[at + k] + differences[k](i, j)
      paint(rgba, fromGround(up, originU + (range[0] + i) * spacing, originV + (range[1] + j) * spacing, 0))
      for (let k = 0; k < 4; k++) runs[k][j].push(rgba[k] === before[k] ? differences[k](i, j) : rgba[k] - base[at + k])
    }
  }
  return runs
}

/** Lets `paint` change the four bytes of each finest texel in a box, in place. It takes all of that or, with an error, none. */
export async function paintGround(
  world: World,
  texture: number,
  box: Box,
  paint: (rgba: Uint8ClampedArray, point: Vector) => void,
): Promise<void> {
  const context = contextOf(world)
  const clipmap = clipmapOf(context, texture)
  const { frame, channels, ending } = clipmap
  const own = readBox('box', box, new Float64Array(6))
  const range = rangeOf(frame, own, false)
  const read = (column: number, row: number, signal: AbortSignal) => baseOf(clipmap, { level: 0, column, row }, signal)
  checkFunction('paint', paint)
  const work = (tiles: ReadTile<Uint8ClampedArray>[]): void => {
    const base = new Uint8ClampedArray(countSamples(range) * 4)
    for (const tile of tiles) {
      const texels = stampedOf(clipmap, { ...tile, level: 0 }, tile.data)
      forEachSample(range, TILE_TEXELS, tile, (at, i, j) => {
        for (let k = 0; k < 4; k++) base[at * 4 + k] = texels[(j * TEXEL_SIDE + i) * 4 + k]
      })
    }
    for (const [k, runs] of runsOf(clipmap, range, base, paint).entries()) writeRuns(channels[k].edits, runs)
    if (base.length === 0) return
    for (const channel of channels) markEdited(channel, range)
    repaint(clipmap, areaOfRange(frame, range), true)
  }
  try {
    await withTiles(context, { frame, tileCells: TILE_TEXELS, ending: ending.signal, read }, range, work)
  } catch (error) {
    // A texture is made afresh with its land, as when the game changes the landscape's reach.
    const wasMadeAfresh = error === ending.signal.reason && clipmap.texture.clipmap !== undefined
    if (!wasMadeAfresh) throw error
    await paintGround(world, texture, own, paint)
  }
}

/** The nearest texel of the finest level that is loaded at a point, or undefined if none is. */
export function groundTextureAt(
  world: World,
  texture: number,
  point: GroundPoint,
): [number, number, number, number] | undefined {
  const clipmap = clipmapOf(contextOf(world), texture)
  const { up, originU, originV, spacing, width, depth, top } = clipmap.frame
  const place = readPlace(point, up)
  const [u, v] = [(place[0] - originU) / spacing, (place[acrossAxis(up)] - originV) / spacing]
  if (width < Infinity && (Math.min(u, v) < 0 || u > width || v > depth)) return undefined
  for (let level = 0; level <= top; level++) {
    const [i, j] = [u / 2 ** level, v / 2 ** level]
    const [column, row] = [Math.floor(i / TILE_TEXELS), Math.floor(j / TILE_TEXELS)]
    const tile = clipmap.tiles.get(keyOfTile(level, column, row))
    const texels = tile && texelsOf(clipmap, tile)
    const at = ((Math.round(j) - row * TILE_TEXELS) * TEXEL_SIDE + Math.round(i) - column * TILE_TEXELS) * 4
    if (texels) return [texels[at], texels[at + 1], texels[at + 2], texels[at + 3]]
  }
  return undefined
}
