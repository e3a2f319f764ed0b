import type { World } from 'bitecs'
import { groundTextureComponent, scatterComponent } from '../core/components.js'
import { type Context, contextOf } from '../core/context.js'
import { peek, use } from '../core/features.js'
import { isKey, KEY_RULE, type Key } from '../core/objects.js'
import { landOf } from '../features/landscape/lands.js'
import { placeStamp, stamping } from '../features/stamps/stamps.js'
import { acrossAxis, type UpAxis } from '../kernels/spatial/axes.js'
import type { GroundPoint } from '../kernels/spatial/box.js'
import type { StampFields } from '../kernels/terrain/records.js'
import { checkMeasure, checkPointCount, checkStamp } from '../kernels/terrain/stamp-checks.js'
import { checkChoice, checkOptions, refuse } from '../util/checks.js'
import { NearlandsError } from '../util/error.js'
import { membersOf } from '../util/id-set.js'

export interface StampOptions {
  /** A line, with its heights. One point makes a disc. */
  points: readonly GroundPoint[]
  /** It has its full effect within half of this from the line. */
  width: number
  /** How much further it takes to ease to none. Default `width`. */
  falloff?: number
  /** Fills the outline too, at the points' mean height. Default false. */
  closed?: boolean
  /** Default 'level'. With 'keep' the points need no heights. */
  heights?: 'level' | 'lower' | 'raise' | 'keep'
  /** The batches that do not grow within half its width, or true for all. Plants from `addPlant` stay. Default none. */
  clear?: readonly string[] | boolean
  /** By a ground texture's name: r, g, b and a. */
  paint?: Readonly<Record<string, readonly number[]>>
  /** A stamp takes the place of the landscape's other one with this key. A persistent one stands over one that is not. */
  key?: Key
  /** Saves it whole. Default false. */
  persistent?: boolean
}

const OPTIONS = ['points', 'width', 'falloff', 'closed', 'heights', 'clear', 'paint', 'key', 'persistent']
/** Lines between two points, in one landscape: about 300 MB. */
const MOST_LINES = 1_000_000

function readPoints({ points, closed = false, heights }: StampOptions, up: UpAxis): number[] {
  if (!Array.isArray(points)) refuse('points', points, 'an array of { x, y, z }')
  checkPointCount(points.length, closed)
  const axes = acrossAxis(up) === 1 ? (['x', 'y', 'z'] as const) : (['x', 'z', 'y'] as const)
  return Array.from(points).flatMap((point, i) =>
    axes.map((axis, k) => checkMeasure(`points[${i}].${axis}`, k === 2 && heights === 'keep' ? 0 : point?.[axis])),
  )
}

/** A world that has none of a sort yet, such as a server without paint, cannot tell a wrong name. */
function checkTargets(context: Context, clear: readonly string[] | true, paint: object): void {
  const [scatters, textures] = [peek(context, scatterComponent), peek(context, groundTextureComponent)]
  const batches = scatters ? membersOf(scatters.members).map((eid) => scatters.component.batch[eid]) : []
  const names = textures ? membersOf(textures.members).map((eid) => textures.component.name[eid]) : []
  for (const batch of clear === true || batches.length === 0 ? [] : clear)
    checkChoice('a name in clear (add its scatter first)', batch, batches)
  for (const name of names.length === 0 ? [] : Object.keys(paint))
    checkChoice('a name in paint (add its ground texture first)', name, names)
}

/** Lays a road, a terrace or a clearing over a landscape. Returns a new entity, and `removeEntity` undoes all of it. */
export function addStamp(world: World, land: number, options: StampOptions): number {
  const context = contextOf(world)
  checkOptions('addStamp', options, OPTIONS)
  const { width, falloff = width, closed = false, heights = 'level', paint = {}, key, persistent = false } = options
  const [clear, points] = [options.clear || [], readPoints(options, context.settings.up)]
  const state = landOf(context, land, false)
  checkStamp({ points, width, falloff, closed, heights, clear, paint })
  checkTargets(context, clear, paint)
  if (key !== undefined && !isKey(key)) refuse('key', key, KEY_RULE)
  if (typeof persistent !== 'boolean') refuse('persistent', persistent, 'true or false')
  if ((state.pyramid.stamps?.tree.size ?? 0) + points.length / 3 > MOST_LINES)
    throw new NearlandsError('limit', `a landscape's stamps would have more than ${MOST_LINES} points. Remove some`)
  // No sample could show more digits, and a save would have to hold them.
  const places = Math.min(Math.max(4 - Math.floor(Math.log10(Math.min(width, state.pyramid.spacing) || 1)), 0), 20)
  const fields: StampFields = {
    ...(key !== undefined && { key }),
    points: points.map((value) => +value.toFixed(places) + 0),
    width,
    falloff,
    closed,
    heights,
    clear: clear === true || [...clear],
    paint: Object.fromEntries(Object.entries(paint).map(([name, rgba]) => [name, Array.from(rgba)])),
  }
  return placeStamp(use(context, stamping), state, fields, persistent)
}
