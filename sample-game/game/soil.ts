// One ground texture for bare earth. Its red is the paths and its blue the crag, which are stamps. Its green is the pits, which are paint.

import {
  addGroundTexture,
  addStamp,
  groundTextureAt,
  IdList,
  type InstanceSet,
  type Point,
  paintGround,
  type SavedState,
} from 'nearlands'
import { REGION_SIZE } from '../land/land.js'
import { nearestOnSegment, smoothstep } from '../maths.js'
import type { Game } from './state.js'

/** In metres. */
const PATH_WIDTH = 2.2
export const PIT_RADIUS = 3.6
const near = new IdList()

/** The paths keep the heights, so that the woods and the pits of older saves stand where they did. */
export function addSoil(game: Game, save: SavedState | undefined): void {
  game.soil = addGroundTexture(game, game.landscape, { name: 'soil', spacing: 0.5 })
  const path = {
    width: PATH_WIDTH,
    falloff: 1.6,
    heights: 'keep',
    clear: true,
    paint: { soil: [255, 0, 0, 0] },
  } as const
  for (const points of game.survey.paths) addStamp(game, game.landscape, { ...path, points })
  // A save without paint has only its pits' depths.
  const strokes = new Map(save?.saved)
  for (const pit of save && !save.paint ? save.objects : [])
    if (pit.kind === 'pit') paintPit(game, pit, strokes.get(pit.key as string) as number)
}

/** It is darker with each stroke, and towards its middle. */
export function paintPit(game: Game, { x, y }: Point, strokes = 1): void {
  const box = [x - PIT_RADIUS, y - PIT_RADIUS, 0, x + PIT_RADIUS, y + PIT_RADIUS, 0]
  paintGround(game, game.soil, box, (rgba, point) => {
    const depth = smoothstep(PIT_RADIUS, 0, Math.hypot(point.x - x, point.y - y))
    rgba[1] = Math.max(rgba[1], Math.sqrt(depth) * (105 + strokes * 50))
  }).then(
    () => Object.assign(game, { changed: true }),
    (error) => game.ended || console.error(error),
  )
}

export const isPath = (game: Game, point: Point): boolean => (groundTextureAt(game, game.soil, point)?.[0] ?? 0) > 40

export const isDug = (game: Game, point: Point): boolean => (groundTextureAt(game, game.soil, point)?.[1] ?? 0) > 60

/** A stamp clears scatters. A region's woods are a set of the game's own, so the game clears those. */
export function clearPaths({ survey }: Game, woods: InstanceSet): void {
  const { origin, transforms, slots, stride } = woods
  const isHere = ({ x, y }: Point): boolean =>
    Math.max(Math.abs(x - origin.x - REGION_SIZE / 2), Math.abs(y - origin.y - REGION_SIZE / 2)) < REGION_SIZE / 2 + 30
  for (const points of survey.paths) {
    for (let i = 1; i < points.length; i++) {
      if (!isHere(points[i])) continue
      const [from, to] = [points[i - 1], points[i]]
      woods.queryNear(to, 30, near)
      for (const handle of near.ids.slice(0, near.count)) {
        const [x, y] = [
          origin.x + transforms[slots[handle] * stride],
          origin.y + transforms[slots[handle] * stride + 1],
        ]
        if (nearestOnSegment(from, to, { x, y }).gap < PATH_WIDTH) woods.remove(handle)
      }
    }
  }
}
