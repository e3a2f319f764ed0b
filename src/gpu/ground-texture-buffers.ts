// A ground texture as two textures. An array texture has a layer for each level, in which a tile lies at its column and
// row modulo the window's. A table has a row for each level: the eye, the window's place, then a texel for each tile.

import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { type Clipmap, type Texture, WINDOW_SLACK } from '../features/ground-textures/state.js'
import { textureOf } from '../features/ground-textures/textures.js'
import { texelsOf } from '../features/ground-textures/tiles.js'
import { keyOfTile } from '../features/landscape/land.js'
import { landscaping } from '../features/landscape/lands.js'
import { NO_CELLS } from '../kernels/interest/cells.js'
import { fromGround } from '../kernels/spatial/axes.js'
import type { Vector } from '../kernels/spatial/box.js'
import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { NO_TEXELS, TEXEL_SIDE, TILE_TEXELS } from '../kernels/terrain/texels.js'
import { IdList, push } from '../util/id-list.js'
import { isBlankIn, type Masks, maskOf } from './paint-masks.js'
import { createTextureData, reserveTexels, type TextureData, texel, writeTexel } from './texture-data.js'

/** The texels of an RGBA8 array texture. Read it with a linear filter, repeating, and without mipmaps. */
export interface LayeredTextureData {
  /** Layer by layer, and row by row. It is replaced when `layers` changes. Upload all of it then. */
  data: Uint8Array
  /** Along both sides of a layer. */
  readonly size: number
  layers: number
  /** Column, row, layer, column…: the corners of the squares of 64 texels that have changed. Set its `count` to 0 once they are uploaded. */
  readonly changes: IdList
}

export const TABLE_HEADER = 2
/** The origin is the eye rounded to this many texels. */
const ORIGIN_GRAIN = 1024

function copyTile(
  { data, size, changes }: LayeredTextureData,
  x: number,
  y: number,
  layer: number,
  from: Uint8ClampedArray,
) {
  for (let j = 0; j < TILE_TEXELS; j++) {
    const row = from.subarray(j * TEXEL_SIDE * 4, (j * TEXEL_SIDE + TILE_TEXELS) * 4)
    data.set(row, ((layer * size + y + j) * size + x) * 4)
  }
  const { ids, count } = changes
  // A renderer that is not drawing takes no changes, so none is listed twice.
  for (let i = 0; i < count; i += 3) if (ids[i] === x && ids[i + 1] === y && ids[i + 2] === layer) return
  for (const value of [x, y, layer]) push(changes, value)
}

/** What a WebGL2 renderer needs to read a ground texture with `GROUND_TEXTURE_GLSL`. It follows the primary viewer. */
export class GroundTextureBuffers {
  readonly texels: LayeredTextureData
  readonly table: TextureData
  /** The shader's places are relative to this. It lies near the eye. */
  readonly origin: Vector = { x: 0.5, y: 0.5, z: 0.5 }
  private readonly world: World
  private readonly texture: Texture
  private clipmap: Clipmap | undefined
  /** @internal Rises whenever `isBlank` may give other answers. */
  version = 0
  private writtenAsOf = -1
  /** By level and place in the layer: the tile's texels that lie there. */
  private written: Uint8ClampedArray[] = []
  private readonly masks: Masks = []
  /** By level: whether a tile of its window is late. */
  private readonly isLate: boolean[] = []

  constructor(world: World, texture: number) {
    this.world = world
    this.texture = textureOf(contextOf(world), texture)
    const { size } = this.texture
    this.texels = { data: new Uint8Array(size * size * 4), size, layers: 1, changes: new IdList() }
    this.table = createTextureData(TABLE_HEADER + (size / TILE_TEXELS) ** 2, 1)
    this.update()
  }

  /** Run it after `updateNearlands`. */
  update(): void {
    const { clipmap } = this.texture
    if (clipmap !== this.clipmap) this.begin(clipmap)
    if (!clipmap || !use(contextOf(this.world), landscaping).views.list.length) return
    const { frame, centre, windows } = clipmap
    const { table, texels } = this
    const tiles = texels.size / TILE_TEXELS
    const grain = frame.spacing * ORIGIN_GRAIN
    const originU = Math.round(centre[0] / grain) * grain
    const originV = Math.round(centre[1] / grain) * grain
    if (originU !== this.origin.x || originV !== (frame.up === 'z' ? this.origin.y : this.origin.z))
      fromGround(frame.up, originU, originV, 0, this.origin)
    texel[0] = centre[0] - originU
    texel[1] = centre[1] - originV
    texel[2] = 1 / frame.spacing
    texel[3] = (tiles / 2 - WINDOW_SLACK) * TILE_TEXELS - 1
    writeTexel(table, 0)
    for (let level = 0; level < windows.length; level++) {
      if (clipmap.version !== this.writtenAsOf) this.writeLevel(clipmap, level)
      const { column, row } = windows[level]
      const spacing = frame.spacing * (1 << level)
      texel[0] = frame.originU + (column || 0) * TILE_TEXELS * spacing - originU
      texel[1] = frame.originV + (row || 0) * TILE_TEXELS * spacing - originV
      // The number of levels, below 0 where every tile of this one has come.
      texel[2] = this.isLate[level] ? windows.length : -windows.length
      texel[3] = (row & (tiles - 1)) * tiles + (column & (tiles - 1))
      writeTexel(table, level * table.width + 1)
    }
    if (clipmap.version !== this.writtenAsOf) this.version++
    this.writtenAsOf = clipmap.version
  }

  /** @internal Whether the shader would read nothing but zeros on some ground, as of the last `update`. */
  isBlank(area: Rectangle): boolean {
    return !this.clipmap || isBlankIn(this.clipmap, this.masks, area)
  }

  private begin(clipmap: Clipmap | undefined): void {
    const { texels, table } = this
    this.clipmap = clipmap
    this.writtenAsOf = -1
    this.version++
    texel.fill(0)
    writeTexel(table, 0)
    if (!clipmap || clipmap.windows.length === texels.layers) return
    texels.layers = clipmap.windows.length
    texels.data = new Uint8Array(texels.size ** 2 * 4 * texels.layers)
    texels.changes.count = 0
    this.written = []
    reserveTexels(table, table.width * texels.layers)
  }

  /** A corner's weight is 1 if no tile that touches it is late, so a level fades into the next before its texels end. */
  private writeLevel(clipmap: Clipmap, level: number): void {
    const { column, row, held } = clipmap.windows[level]
    const tiles = this.texels.size / TILE_TEXELS
    const present = Array.from({ length: tiles * tiles }, (_, at) => {
      const [u, v] = [column + (at % tiles), row + Math.floor(at / tiles)]
      this.masks[level * tiles * tiles + at] = undefined
      // Beyond the land's edge there is nothing to wait for.
      if (u < held[0] || v < held[1] || u > held[2] || v > held[3] || held === NO_CELLS) return held !== NO_CELLS
      const tile = clipmap.tiles.get(keyOfTile(level, u, v))
      const texels = tile && texelsOf(clipmap, tile)
      this.masks[level * tiles * tiles + at] = maskOf(texels)
      const [x, y] = [u & (tiles - 1), v & (tiles - 1)]
      const place = (level * tiles + y) * tiles + x
      if (texels && texels !== (this.written[place] ?? NO_TEXELS)) {
        copyTile(this.texels, x * TILE_TEXELS, y * TILE_TEXELS, level, texels)
        this.written[place] = texels
      }
      return texels !== undefined
    })
    this.isLate[level] = present.includes(false)
    const has = (i: number, j: number): boolean =>
      Math.min(i, j) < 0 || Math.max(i, j) >= tiles || present[j * tiles + i]
    for (let at = 0; at < present.length; at++) {
      for (let corner = 0; corner < 4; corner++) {
        const [i, j] = [(at % tiles) + (corner & 1), Math.floor(at / tiles) + (corner >> 1)]
        const whole = has(i, j) && has(i - 1, j) && has(i, j - 1) && has(i - 1, j - 1)
        texel[corner] = +(level === clipmap.frame.top ? present[at] : whole)
      }
      writeTexel(this.table, level * this.table.width + TABLE_HEADER + at)
    }
  }
}
