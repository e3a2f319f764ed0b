import { hasComponent } from 'bitecs'
import { IdList, objectOf, queryNear, type Vector } from 'nearlands'
import { Animal, Beacon, Chest, distanceTo, Folk, Position, placeOf, Tree } from '../game/components.js'
import { ERRANDS } from '../game/errands.js'
import { forEachTreeNear } from '../game/land-kinds.js'
import { type Game, HITS_TO_FELL, type Target } from '../game/state.js'
import { HOUSE } from './solids.js'

const hits = new IdList()
const here: Vector = { x: 0, y: 0, z: 0 }
let nearest = 0
let reach = 0

function actionOn(game: Game, eid: number): Target['action'] {
  if (hasComponent(game, eid, Tree) && Tree.hits[eid] < HITS_TO_FELL) return 'chop'
  if (hasComponent(game, eid, Chest) && !Chest.open[eid]) return 'open'
  if (hasComponent(game, eid, Animal) && game.time >= Animal.loyal[eid]) return 'greet'
  if (hasComponent(game, eid, Folk)) return 'talk'
  if (hasComponent(game, eid, Beacon) && !game.progress.lit[Beacon.index[eid]]) return 'light'
  return objectOf(game, eid)?.kind === 'house' ? 'rest' : 'none'
}

function offer(
  game: Game,
  action: Target['action'],
  eid: number,
  handle: number,
  x: number,
  y: number,
  z: number,
): void {
  // A beacon is wide. Once there is wood for it, it comes before the trees around it too.
  const beacon = action === 'light' && game.progress.wood >= ERRANDS[Beacon.index[eid]].wood ? 5 : 2
  const distance = distanceTo(game.hero, x, y) - (action === 'light' ? beacon : action === 'rest' ? HOUSE - 1 : 0)
  // While the axe swings, nothing that passes by takes the tree's place.
  if (game.swingAt >= 0 && action !== 'chop') return
  // From the foot of its crag, a beacon is out of reach.
  if (action === 'light' && z > Position.z[game.hero] + 4) return
  const { reached } = game.intent
  const wasClicked = reached?.eid === eid && reached.handle === handle && distance < reach + 4
  if (action === 'none' || (distance >= nearest && !wasClicked)) return
  nearest = wasClicked ? -Infinity : distance
  game.intent.act ||= wasClicked
  Object.assign(game.target, { action, eid, handle, x, y, z })
}

/** Picks the nearest thing to act on: among the entities, and among the trees that are still mere instances. */
export function findTarget(game: Game): void {
  // A fast hero stops less exactly.
  nearest = Math.min(3.2 + game.camera.distance * 0.02, 12)
  reach = nearest
  game.target.action = 'none'
  if (game.journey) return

  queryNear(game, placeOf(game.hero, here), reach, hits)
  for (let i = 0; i < hits.count; i++) {
    const eid = hits.ids[i]
    offer(game, actionOn(game, eid), eid, -1, Position.x[eid], Position.y[eid], Position.z[eid])
  }
  forEachTreeNear(game, here, reach, ({ region, handle, x, y, z }) => offer(game, 'chop', region, handle, x, y, z))
  game.intent.reached = undefined
}
