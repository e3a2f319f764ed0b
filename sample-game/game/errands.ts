// What each beacon asks for beside its wood. All of it follows from what is saved anyway.

import { query } from 'bitecs'
import { addObjects, addStamp, IdList, type InstanceSet, type Point, savedOf, type Vector } from 'nearlands'
import { SPACING } from '../land/land.js'
import type { Species } from '../land/region.js'
import type { Survey } from '../land/survey.js'
import { Animal, distanceTo, Position } from './components.js'
import type { Game } from './state.js'

export interface Errand {
  readonly wood: number
  /** What the screen says while it is undone, and what a villager says of it. */
  readonly task: string
  readonly hint: string
  isDone(game: Game, beacon: Vector): boolean
}

const [EMBER, FLOCK, WISP, CRAG] = [1, 2, 3, 4]
const FLOCK_SIZE = 3
/** In metres. */
const CRAG_HEIGHT = 11
const CRAG_RADIUS = 8
const NEAR_BEACON = 25

function countFriends(game: Game, species: Species, { x, y }: Point): number {
  const isThere = (eid: number): boolean =>
    Animal.species[eid] === species && Animal.met[eid] && distanceTo(eid, x, y) < NEAR_BEACON
  return [...query(game, [Animal])].filter(isThere).length
}

/** The place on the path to a beacon that is so many metres from it. */
function beforeBeacon({ paths, beacons }: Survey, index: number, metres: number): Vector {
  const beacon = beacons[index]
  const offOf = ({ x, y }: Point): number => Math.abs(Math.hypot(x - beacon.x, y - beacon.y) - metres)
  // Another path may pass as near, but at the foot of a cliff.
  const own = paths.filter((path) =>
    [path[0], path[path.length - 1]].some(({ x, y }) => x === beacon.x && y === beacon.y),
  )
  const dry = [beacon, ...own.flat().filter(({ z }) => z > 2)]
  return dry.reduce((best, point) => (offOf(point) < offOf(best) ? point : best))
}

/** On a sample of the land, as every pit is. */
function emberOf({ survey }: Game): Point {
  const { x, y } = beforeBeacon(survey, EMBER, 45)
  return { x: Math.round(x / SPACING) * SPACING, y: Math.round(y / SPACING) * SPACING }
}

/** A pit beside the very place will do. */
export function hasEmber(game: Game): boolean {
  const { x, y } = game.ember
  const steps = [-SPACING, 0, SPACING]
  return steps.some((east) => steps.some((north) => savedOf(game, `pit:${x + east},${y + north}`) !== undefined))
}

export const ERRANDS: Errand[] = [
  {
    wood: 4,
    task: '',
    hint: 'The paths lead from beacon to beacon, and you are quicker on them. Chests hold more than wood.',
    isDone: () => true,
  },
  {
    wood: 6,
    task: 'Its ember lies buried on the path, some forty paces off. Dig, and feel how warm the earth is.',
    hint: 'They buried the ember of that beacon under its path. The earth is warm there still.',
    isDone: hasEmber,
  },
  {
    wood: 8,
    task: `Its flock has strayed down the path. Greet ${FLOCK_SIZE} sheep, and lead them home.`,
    hint: 'That beacon burns only with its sheep about it. Greet them, and walk slowly.',
    isDone: (game, beacon) => countFriends(game, 'sheep', beacon) >= FLOCK_SIZE,
  },
  {
    wood: 10,
    task: 'Only a wisp can kindle it. Wait for the night, or sleep in a hamlet, and bring one.',
    hint: 'No flint will do for that one. Sleep under our roof until dark, and bring it a wisp.',
    isDone: (game, beacon) => countFriends(game, 'wisp', beacon) > 0,
  },
  {
    wood: 12,
    task: 'It stands on a crag. Dig at the foot of the rock to cut steps, and climb them.',
    hint: 'One beacon stands on a crag that nobody can climb. A spade would cut steps in it.',
    isDone: ({ hero }, beacon) => Position.z[hero] > beacon.z + CRAG_HEIGHT - 4,
  },
]

/** Where a beacon stands, which for one is on its crag. */
export function footOf({ beacons }: Survey, index: number): Vector {
  const { x, y, z } = beacons[index]
  return { x, y, z: index === CRAG ? z + CRAG_HEIGHT : z }
}

export const isAtCrag = ({ survey }: Game, { x, y }: Point): boolean =>
  Math.hypot(x - survey.beacons[CRAG].x, y - survey.beacons[CRAG].y) < CRAG_RADIUS + SPACING * 3

/** A region's woods know nothing of the crag, and would stand in it. */
export function clearCrag(game: Game, woods: InstanceSet): void {
  const { origin, transforms, slots, stride } = woods
  const { ids, count } = woods.queryNear(game.survey.beacons[CRAG], CRAG_RADIUS * 3, new IdList())
  for (const handle of ids.slice(0, count)) {
    const at = slots[handle] * stride
    if (isAtCrag(game, { x: origin.x + transforms[at], y: origin.y + transforms[at + 1] })) woods.remove(handle)
  }
}

export function addErrands(game: Game): void {
  const { survey } = game
  game.ember = emberOf(game)
  const points = [footOf(survey, CRAG)]
  addStamp(game, game.landscape, { points, width: CRAG_RADIUS * 2, falloff: 0.5 })
  // Its sides reach to the next samples of the land. The rock covers the path too.
  const rock = { falloff: 2, heights: 'keep', clear: true, paint: { soil: [0, 0, 255, 0] } } as const
  addStamp(game, game.landscape, { ...rock, points, width: (CRAG_RADIUS + SPACING * 0.8) * 2 })
  // A high peak has no wisps of its own.
  const haunt = beforeBeacon(survey, WISP, 90)
  addObjects(game, [{ key: 'haunt', kind: 'animal', ...haunt, size: 4, data: 'wisp', layer: 'night' }])
  const pasture = beforeBeacon(survey, FLOCK, 120)
  for (let i = 0; i <= FLOCK_SIZE; i++) {
    const place = { x: pasture.x + Math.cos(i * 1.6) * 1.5, y: pasture.y + Math.sin(i * 1.6) * 1.5, z: pasture.z }
    addObjects(game, [{ key: `flock:${i}`, kind: 'animal', ...place, size: 4, data: 'sheep' }])
  }
}

/** The nearest beacon that is still dark, or -1. */
export function nextBeacon({ survey, progress, hero }: Game): number {
  const distances = survey.beacons.map(({ x, y }, index) => (progress.lit[index] ? Infinity : distanceTo(hero, x, y)))
  return progress.lit.includes(false) ? distances.indexOf(Math.min(...distances)) : -1
}

/** What a beacon still lacks, in words. Undefined once it can be lit. */
export function lackOf(game: Game, index: number): string | undefined {
  const { wood, task, isDone } = ERRANDS[index]
  if (!isDone(game, game.survey.beacons[index])) return task
  const short = wood - game.progress.wood
  return short > 0 ? `You need ${short} more wood. Fell trees, open chests, or dig.` : undefined
}
