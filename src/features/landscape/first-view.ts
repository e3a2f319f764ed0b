// A first view, or one after a jump of the camera. It has no old picture to keep steady, so it may take more time in each
// frame, its tiles do not ease, and plants wait for the ground that it wants.

import { rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { membersOf } from '../../util/id-set.js'
import { lacksRoom } from '../loading/loads.js'
import { gridOfTiles } from './holds.js'
import type { Land, Lands, TileTask, Views } from './land.js'

/** A view has jumped if it moves suddenly, and by at least this many finest cells. */
const JUMP_CELLS = 64
/** A view that flies off before it has all loaded is no first view after this many. */
const FIRST_VIEW_CELLS = 256

/** Once a frame. `isAtRest` tells whether the land has all that the last frame wanted. */
export function followCuts(views: Views, land: Land, isAtRest: boolean): void {
  if (views.leap > land.pyramid.spacing * JUMP_CELLS) {
    land.cuts++
    land.sinceCut = 0
    return
  }
  land.sinceCut += views.stride
  if (isAtRest) land.wholeAtCut = land.cuts
}

/** For a land, or for something on it that was last whole after that cut. */
export const isInFirstView = ({ views }: Lands, land: Land, wholeAtCut = land.wholeAtCut): boolean =>
  views.list.length > 0 && wholeAtCut !== land.cuts && land.sinceCut < land.pyramid.spacing * FIRST_VIEW_CELLS

const isUnderWay = (task: TileTask | undefined): task is TileTask =>
  task?.status === 'queued' || task?.status === 'loading'

/** Where there is no ground to draw yet; and in a first view, where finer ground is on its way. */
export function groundToCome(lands: Lands, land: Land): Rectangle[] {
  const { roots, tasks, awaited, unrefined, queue } = land.tiles
  if (lands.views.list.length === 0 || lacksRoom(lands.loads, queue)) return []
  const finer = isInFirstView(lands, land)
    ? [
        ...unrefined,
        ...membersOf(awaited)
          .map((node) => tasks[node])
          .filter(isUnderWay),
      ]
    : []
  return [...[...roots.values()].filter(isUnderWay), ...finer].map(({ level, column, row }) =>
    rectangleOfCell(gridOfTiles(land.pyramid, level), column, row),
  )
}
