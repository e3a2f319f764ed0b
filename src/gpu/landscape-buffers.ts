// A landscape as textures. One has a row for each tile, with a texel for each sample: its own height, its parent's, and
// the two normals. The other has a header, and two texels for each node in view: its place, then its weights.

import type { World } from 'bitecs'
import { complain, contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { landOf, landscaping } from '../features/landscape/lands.js'
import {
  chosenViewer,
  detailViewerOf,
  type ViewerState,
  type Viewers,
  viewing,
  viewpointOf,
} from '../features/visibility/viewers.js'
import { UNBOUNDED, type UpAxis, upAxis } from '../kernels/spatial/axes.js'
import { nearestSquared } from '../kernels/spatial/box.js'
import { EDGES, forEachTriangle, NODE_SIDE } from '../kernels/terrain/pyramid/mesh.js'
import {
  columnOf,
  firstSampleOf,
  halfwayAt,
  NODE_CELLS,
  type Pyramid,
  rowOf,
  sampleAt,
  TILE_CELLS,
  TILE_SAMPLES,
  type Tile,
  tileOf,
} from '../kernels/terrain/pyramid/pyramid.js'
import { anchorOf, listDrawn, readWeights, weights } from '../kernels/terrain/pyramid/surface.js'
import { withRoom } from '../util/arrays.js'
import { IdList, push } from '../util/id-list.js'
import type { GroundTextureBuffers } from './ground-texture-buffers.js'
import {
  type BuffersOptions,
  createDrawRecords,
  createTextureData,
  type DrawRecords,
  markChanged,
  mostRowsOf,
  reserveTexels,
  type TextureData,
  texel,
  writeTexel,
} from './texture-data.js'
import { type TileRows, takeRow } from './tile-rows.js'

const SIDE = TILE_CELLS + 1
const FIRST_ROWS = 256
/** Two parts of a normal share a float's 24 bits. */
const NORMAL_STEPS = 2047
const nodes = new IdList()
const painted = new IdList()
const area = { left: 0.5, near: 0.5, right: 0.5, far: 0.5 }
const anchor = [0.5, 0.5]
/** The slopes at a node's samples along both ground axes, as the parts of a normal. */
const parentNormals = new Float32Array(NODE_SIDE * NODE_SIDE * 2)
const normal = new Float32Array(2)

function readNormal(heights: Float32Array, sample: number, spacing: number, out: Float32Array, at: number): void {
  const u = (heights[sample - 1] - heights[sample + 1]) / (2 * spacing)
  const v = (heights[sample - TILE_SAMPLES] - heights[sample + TILE_SAMPLES]) / (2 * spacing)
  const length = Math.sqrt(u * u + v * v + 1)
  out[at] = u / length
  out[at + 1] = v / length
}

const packNormal = (): number =>
  Math.round((normal[0] + 1) * NORMAL_STEPS) * 4096 + Math.round((normal[1] + 1) * NORMAL_STEPS)

function writeTile(texture: TextureData, row: number, pyramid: Pyramid, { slot, level, heights, holes }: Tile): void {
  const parent = pyramid.parents[slot]
  const coarse = parent ? tileOf(pyramid, parent).heights : heights
  const spacing = pyramid.spacing * 2 ** level
  for (let at = 0; parent && at < NODE_SIDE * NODE_SIDE; at++)
    readNormal(
      coarse,
      firstSampleOf(parent) + ((at / NODE_SIDE) | 0) * TILE_SAMPLES + (at % NODE_SIDE),
      spacing * 2,
      parentNormals,
      at * 2,
    )
  const { data } = texture
  for (let j = 0, at = row * texture.width * 4; j < SIDE; j++) {
    for (let i = 0; i < SIDE; i++, at += 4) {
      const sample = sampleAt(i, j)
      readNormal(heights, sample, spacing, normal, 0)
      data[at] = heights[sample]
      data[at + 1] = parent ? halfwayAt(coarse, firstSampleOf(parent), i, j) : heights[sample]
      // The sign marks a hole.
      data[at + 2] = holes?.[sample] ? -packNormal() : packNormal()
      const corner = (j >> 1) * NODE_SIDE + (i >> 1)
      for (let k = 0; parent && k < 2; k++)
        normal[k] =
          (parentNormals[(corner + (i & 1)) * 2 + k] + parentNormals[(corner + (j & 1) * NODE_SIDE) * 2 + k]) / 2
      data[at + 3] = packNormal()
    }
  }
  markChanged(texture, row * texture.width, texture.width)
}

function gridFor(up: UpAxis): LandscapeBuffers['grid'] {
  const vertices = Array.from({ length: NODE_SIDE * NODE_SIDE }, (_, at) => [
    at % NODE_SIDE,
    Math.floor(at / NODE_SIDE),
    0,
  ])
  const indices: number[] = []
  const addTriangle = (a: number, b: number, c: number): unknown =>
    up === 'z' ? indices.push(a, b, c) : indices.push(a, c, b)
  forEachTriangle(addTriangle)
  // The triangles that close T-junctions. Each has a tip of its own, whose third number names its edge's two weights.
  for (const [first, along, from, to] of EDGES) {
    for (let k = 0, at = first; k < NODE_CELLS; k += 2, at += along * 2)
      addTriangle(
        at,
        at + along * 2,
        vertices.push([vertices[at + along][0], vertices[at + along][1], from * 4 + to]) - 1,
      )
  }
  return { vertices: Float32Array.from(vertices.flat()), indices: Uint16Array.from(indices) }
}

export interface LandscapeRecords extends DrawRecords {
  /** How many of the first nodes have nothing of the ground texture that `update` was given. Their shader need not read it. */
  blank: number
}

interface Frame extends LandscapeRecords {
  serial: number
  version: number
  textureVersion: number
}

const createFrame = (): Frame => ({ ...createDrawRecords(), blank: 0, serial: 0, version: 0, textureVersion: -1 })

/** Moves the blank nodes to the front, in their order, and returns their number. */
function putBlankFirst(pyramid: Pyramid, texture: GroundTextureBuffers, eye: Float64Array, within: number): number {
  const { boxes } = pyramid
  const across = 3 - upAxis(pyramid.up)
  let blank = 0
  painted.count = 0
  for (let i = 0; i < nodes.count; i++) {
    const node = nodes.ids[i] | 0
    area.left = boxes[node * 6]
    area.near = boxes[node * 6 + across]
    area.right = boxes[node * 6 + 3]
    area.far = boxes[node * 6 + across + 3]
    if (nearestSquared(boxes, node * 6, eye) > within * within || texture.isBlank(area)) nodes.ids[blank++] = node
    else push(painted, node)
  }
  for (let i = 0; i < painted.count; i++) nodes.ids[blank + i] = painted.ids[i]
  return blank
}

/** What a WebGL2 renderer needs to draw a landscape with `LANDSCAPE_GLSL`. */
export class LandscapeBuffers {
  /** One node's grid, which never changes: three floats for each vertex, for `nearlandsGround`. */
  readonly grid: { readonly vertices: Float32Array; readonly indices: Uint16Array }
  /** For `nearlandsHeights`. A tile goes in when it is first in view. */
  readonly heights: TextureData = createTextureData(SIDE * SIDE, FIRST_ROWS)
  /** Whether a hole or an extent has been in view. Until then, `NEARLANDS_NO_DISCARD` changes nothing in the picture. */
  clips = false
  private readonly rows: TileRows
  private reported = false
  private readonly world: World
  private readonly land: number
  private pyramid: Pyramid | undefined
  /** By row: the versions of the tile and of its parent that it holds. */
  private written: Float64Array = new Float64Array(0)
  private readonly frames = new Map<ViewerState, Frame>()
  private readonly nothing = createFrame()

  constructor(world: World, land: number, options: BuffersOptions = {}) {
    this.rows = { texture: this.heights, most: mostRowsOf(options), bySlot: new Int32Array(0), free: [] }
    this.world = world
    this.land = land
    const { up, width } = landOf(contextOf(world), land).pyramid
    this.grid = gridFor(up)
    this.clips = width < Infinity
  }

  /**
   * Run it after `updateNearlands`. It does nothing for a viewer whose picture is the same.
   * With a ground texture, it sorts out the `blank` nodes. All that are not `within` a distance of the eye count as blank.
   */
  update(texture?: GroundTextureBuffers, within = Infinity): void {
    const { viewers, byEntity } = use(contextOf(this.world), landscaping)
    const pyramid = byEntity[this.land]?.pyramid
    if (pyramid !== this.pyramid) {
      this.pyramid = pyramid
      this.written.fill(0)
      this.frames.clear()
    }
    if (this.frames.size > viewers.list.length) this.frames.clear()
    for (let v = 0; pyramid && v < viewers.list.length; v++)
      this.updateFrame(pyramid, viewers, viewers.list[v], texture, within)
  }

  /** For `nearlandsNodes`, as of the last `update`. The default viewer is the primary one. */
  recordsFor(viewer?: number): LandscapeRecords {
    const chosen = chosenViewer(use(contextOf(this.world), viewing), viewer)
    return (chosen && this.frames.get(chosen)) ?? this.nothing
  }

  /** Returns its row, or 0 if the texture is full. */
  private keepTile(pyramid: Pyramid, tile: Tile): number {
    const { rows } = this
    const known = tile.slot < rows.bySlot.length ? rows.bySlot[tile.slot] : 0
    const row = known || takeRow(rows, tile.slot, this.frames.values())
    const above = pyramid.tiles[pyramid.parents[tile.slot] >> 2]?.version ?? 0
    if (!row && !this.reported) {
      this.reported = true
      const problem = `more tiles of a landscape are in view than a texture of ${rows.most} rows holds, so some are not drawn`
      complain(contextOf(this.world), 'limit', `${problem}. Raise pixelError`)
    }
    this.written = withRoom(this.written, row * 2 + 2)
    if (!row || (this.written[row * 2] === tile.version && this.written[row * 2 + 1] === above)) return row
    this.written[row * 2] = tile.version
    this.written[row * 2 + 1] = above
    this.clips ||= tile.holes !== undefined || pyramid.width < Infinity
    writeTile(this.heights, row, pyramid, tile)
    return row
  }

  private updateFrame(
    pyramid: Pyramid,
    viewers: Viewers,
    viewer: ViewerState,
    texture: GroundTextureBuffers | undefined,
    within: number,
  ): void {
    const { frustum, eye } = viewpointOf(viewers, viewer)
    if (!this.frames.has(viewer)) this.frames.set(viewer, createFrame())
    const frame = this.frames.get(viewer) as Frame
    const { records, origin } = frame
    const textureVersion = texture?.version ?? -1
    if (frame.serial === viewer.serial && frame.version === pyramid.version && frame.textureVersion === textureVersion)
      return
    frame.textureVersion = textureVersion
    frame.serial = viewer.serial
    frame.version = pyramid.version
    frame.count = 0
    listDrawn(pyramid, frustum, nodes)
    const blank = texture ? putBlankFirst(pyramid, texture, eye, within) : nodes.count
    anchorOf(pyramid, viewpointOf(viewers, detailViewerOf(viewers, viewer)).eye, anchor)
    const across = pyramid.originV + anchor[1] * pyramid.spacing
    origin.x = pyramid.originU + anchor[0] * pyramid.spacing
    origin.y = pyramid.up === 'z' ? across : 0
    origin.z = pyramid.up === 'z' ? 0 : across
    reserveTexels(records, 1 + nodes.count * 2)
    texel[0] = pyramid.spacing
    texel[1] = upAxis(pyramid.up)
    texel[2] = Math.min(pyramid.width - anchor[0], UNBOUNDED)
    texel[3] = Math.min(pyramid.depth - anchor[1], UNBOUNDED)
    writeTexel(records, 0)
    for (let i = 0; i < nodes.count; i++) {
      const node = nodes.ids[i] | 0
      const tile = tileOf(pyramid, node)
      const row = this.keepTile(pyramid, tile)
      if (!row) break
      frame.count++
      texel[2] = 1 << tile.level
      texel[0] = columnOf(tile, node) * NODE_CELLS * texel[2] - anchor[0]
      texel[1] = rowOf(tile, node) * NODE_CELLS * texel[2] - anchor[1]
      texel[3] = row * 4 + (node & 3)
      writeTexel(records, 1 + i * 2)
      readWeights(pyramid, node)
      for (let k = 0; k < 4; k++) texel[k] = weights[k]
      writeTexel(records, 2 + i * 2)
    }
    frame.blank = Math.min(blank, frame.count)
  }
}
