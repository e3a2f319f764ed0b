import { hasComponent } from 'bitecs'
import type { Vector } from 'nearlands'
import { IdList, objectOf, queryNear } from 'nearlands'
import { Beacon, Position, Tree } from '../game/components.js'
import { forEachTreeNear } from '../game/land-kinds.js'
import type { Game } from '../game/state.js'
import { HITS_TO_FELL } from '../game/state.js'

// What the hero can neither walk through nor dig under: trunks, houses and beacons, as circles.

const TRUNK = 0.8
export const HOUSE = 3.7
const BEACON = 1.9
const hits = new IdList()
/** x, y and radius of each. */
const solids: number[] = []

/** Those within a radius of a point, and a few more. The next call overwrites them. */
export function solidsNear(game: Game, point: Vector, radius: number): number[] {
  solids.length = 0
  forEachTreeNear(game, point, radius + TRUNK, ({ x, y }) => solids.push(x, y, TRUNK))
  queryNear(game, point, radius, hits)
  for (let i = 0; i < hits.count; i++) {
    const eid = hits.ids[i]
    const standing = hasComponent(game, eid, Tree) && Tree.hits[eid] < HITS_TO_FELL
    const size = standing
      ? TRUNK
      : hasComponent(game, eid, Beacon)
        ? BEACON
        : objectOf(game, eid)?.kind === 'house' && HOUSE
    if (size) solids.push(Position.x[eid], Position.y[eid], size)
  }
  return solids
}
