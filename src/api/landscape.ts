import type { World } from 'bitecs'
import { LANDSCAPE_DEFAULTS } from '../../components/landscape.js'
import { lodMorph } from '../../systems/lod-morph.js'
import { landscapeComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { addOwnEntity } from '../core/tracking.js'
import { announceEdits } from '../features/landscape/changes.js'
import { bridgeHoles, differencesIn, rangeOf, type SampleRange } from '../features/landscape/finest.js'
import { type Heightfield, layOutHeightfield } from '../features/landscape/heightfield.js'
import type { Land } from '../features/landscape/land.js'
import { successorOf } from '../features/landscape/land.js'
import { checkKind, frameOf, landOf, landscaping, readLand } from '../features/landscape/lands.js'
import { withBase } from '../features/landscape/reads.js'
import { markEdited } from '../features/landscape/sheet.js'
import { stamping } from '../features/stamps/stamps.js'
import { fromGround } from '../kernels/spatial/axes.js'
import { type Box, readBox, type Vector } from '../kernels/spatial/box.js'
import { writeRuns } from '../kernels/terrain/pyramid/edits.js'
import { meshPyramid } from '../kernels/terrain/pyramid/mesh.js'
import { type HeightSource, isHeight } from '../kernels/terrain/pyramid/source.js'
import { anchorOf } from '../kernels/terrain/pyramid/surface.js'
import { TerrainMesh } from '../kernels/terrain/terrain-mesh.js'
import { checkFinite, checkFunction, checkOptions, refuse } from '../util/checks.js'

export interface LandscapeOptions {
  heights: HeightSource
  /** Between the samples of the finest level. Default 1. */
  spacing?: number
  /** How far from a viewer there is land. The number of levels follows. Default 20,000. */
  reach?: number
  /** The land's edges; the box's height is ignored. Without one it is endless. */
  extent?: Box
  /** Game time for one level to grow in or out. Default 200. */
  easeMs?: number
  /** Its name in a detector's `kinds` and in the save. Default 'landscape'. */
  kind?: string
}

export type { Heightfield }

/** Returns a new entity. Its tiles are entities too, and `lodMorph` loads, eases and frees them. */
export function addLandscape(world: World, options: LandscapeOptions): number {
  const context = contextOf(world)
  const lands = use(context, landscaping)
  // The sources of `nearlands/formats` are made to be spread in here, and carry their warnings.
  checkOptions('addLandscape', options, ['heights', 'spacing', 'reach', 'extent', 'easeMs', 'kind', 'warnings'])
  const defaults = LANDSCAPE_DEFAULTS
  const {
    heights,
    spacing = defaults.spacing,
    reach = defaults.reach,
    easeMs = defaults.easeMs,
    kind = defaults.kind,
  } = options
  frameOf(context.settings.up, heights, spacing, reach, options.extent)
  checkFinite('easeMs', easeMs, 0)
  checkKind(lands, kind)
  context.systems.lodMorph = lodMorph
  // A save or a server may bring stamps before the game has added any.
  use(context, stamping)
  const extent = options.extent && Array.from(options.extent)
  const eid = addOwnEntity(use(context, landscapeComponent), { heights, spacing, reach, extent, easeMs, kind })
  readLand(lands, eid)
  return eid
}

/** Fills a mesh with all that a shader would draw, unculled. Returns the origin of its positions, which is near the eye. */
export function meshLandscape(world: World, land: number, mesh: TerrainMesh): Vector {
  const context = contextOf(world)
  const { pyramid } = landOf(context, land)
  if (!(mesh instanceof TerrainMesh)) refuse('mesh', mesh, 'a TerrainMesh')
  const [u, v] = anchorOf(pyramid, use(context, landscaping).views.list[0]?.eye)
  meshPyramid(pyramid, mesh, u, v)
  mesh.version++
  return fromGround(pyramid.up, pyramid.originU + u * pyramid.spacing, pyramid.originV + v * pyramid.spacing, 0)
}

function inTurn<Result>(
  world: World,
  eid: number,
  box: Box,
  around: boolean,
  work: (land: Land, range: SampleRange, base: Float32Array) => Result,
): Promise<Result> {
  const context = contextOf(world)
  const own = readBox('box', box, new Float64Array(6))
  const land = landOf(context, eid)
  const attempt = (current: Land): Promise<Result> => {
    const range = rangeOf(current.pyramid, own, around)
    return withBase(context, current, range, (base) => work(current, range, base)).catch((error) => {
      const next = successorOf(current, error)
      if (!next) throw error
      return attempt(next)
    })
  }
  return attempt(land)
}

/**
 * Gives each sample of level 0 in a box the height that `edit` returns; NaN makes a hole. It takes all of the edit or,
 * with an error, none. `edit` gets NaN for a hole, and `point` holds the height that the source and the stamps give there.
 */
export async function editLandscape(
  world: World,
  land: number,
  box: Box,
  edit: (height: number, point: Vector) => number,
): Promise<void> {
  checkFunction('edit', edit)
  await inTurn(world, land, box, false, (state, range, base) => {
    const { up, originU, originV, spacing, edits } = state.pyramid
    const differenceAt = differencesIn(edits, range)
    const columns = range[2] - range[0] + 1
    const runs = Array.from({ length: base.length && base.length / columns }, (_, j) => {
      const run = [range[0], range[1] + j]
      for (let i = 0; i < columns; i++) {
        const [given, before] = [base[j * columns + i], differenceAt(i, j)]
        const point = fromGround(up, originU + (range[0] + i) * spacing, originV + (range[1] + j) * spacing, given)
        const height = Math.fround(given + before)
        const wanted = Number.isNaN(given) ? height : edit(height, point)
        if (!isHeight(wanted) && !Number.isNaN(wanted))
          refuse(`the result of edit at (${point.x}, ${point.y}, ${point.z})`, wanted, 'a height, or NaN for a hole')
        run.push(Object.is(wanted, height) ? before : wanted - given)
      }
      return run
    })
    writeRuns(edits, runs)
    if (base.length === 0) return
    markEdited(state.sheet, range)
    announceEdits(contextOf(world), state, [range], true)
  })
}

/** The finest heights that cover a box, with the edits, laid out and cut into triangles as Rapier takes them. */
export async function heightfieldOf(world: World, land: number, box: Box): Promise<Heightfield> {
  return inTurn(world, land, box, true, (state, range, base) => {
    if (range[2] <= range[0] || range[3] <= range[1] || base.includes(NaN))
      refuse('box', box, 'over the land, and wider than 0')
    const holes: number[] = []
    const heights = bridgeHoles(state, range, (at) => holes.push(at)).map((difference, at) => base[at] + difference)
    return layOutHeightfield(state.pyramid, range, heights, holes)
  })
}
