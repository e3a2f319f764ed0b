// What the inspector can tell of a game, and do to it.

import { query } from 'bitecs'
import type { ObjectInput, Vector } from 'nearlands'
import {
  addObjects,
  componentsOf,
  drawBatch,
  explainObject,
  getObject,
  objectOf,
  streamStats,
  Visible,
} from 'nearlands'
import { placeOf } from '../game/components.js'
import { regionKeyAt } from '../game/land-kinds.js'
import type { Picked } from '../game/pick.js'
import { tierFor, woodsReach } from '../game/scatters.js'
import type { Game } from '../game/state.js'
import { WOODS_LEVELS } from '../land/plants.js'
import { randomFrom } from '../maths.js'
import { dormantNear, markSize } from './views.js'

const MILLION = 1_000_000
const BATCH = 20_000
/** The side of the square that they lie in, in metres. */
const SCATTER = 24_000
const scattered = new WeakSet<Game>()

export function countsOf(game: Game): Record<string, number> {
  const { Cluster, LandscapeTile, SpatialNode } = componentsOf(game)
  const { objects, queued, loading, spawned, cached, failed, nodes } = streamStats(game)
  const counts = { plants: 0, 'plants in view': 0, 'land tiles': query(game, [LandscapeTile]).length }
  for (const eid of query(game, [Cluster])) counts.plants += Cluster.instances[eid].count
  const { grass, wilds } = tierFor(game.settings)
  for (const [batch, first, end] of [
    ['woods', 0, WOODS_LEVELS.indexOf(woodsReach(game)) + 1],
    ['grass', 0, grass.lodKeep.length],
    ['wilds', 1, wilds.lodKeep.length],
  ] as const) {
    for (let level = first; level < end; level++) {
      const { ids, count } = drawBatch(game, batch, level)
      for (let run = 0; run < count; run += 4) counts['plants in view'] += ids[run + 2]
    }
  }
  const [visible, reached] = [Visible, SpatialNode].map((component) => query(game, [component]).length)
  return { objects, queued, loading, spawned, cached, failed, visible, nodes, 'nodes in reach': reached, ...counts }
}

/** Something that was clicked. It is asked again in every frame, so what it says is never stale. */
export interface Subject {
  place(): Vector
  explain(): string
}

/** The object whose box lies under the pointer. Boxes are drawn over all else. */
function markedAt(game: Game, { ray }: Picked): ObjectInput | undefined {
  const { eye } = game.camera
  const size = markSize(game)
  const flagged = Array.from(query(game, [componentsOf(game).StreamFlag]), (eid) => ({
    ...objectOf(game, eid),
    ...placeOf(eid),
  }))
  const offRay = ({ x, y, z = 0 }: ObjectInput): number => {
    const [dx, dy, dz] = [x - eye.x, y - eye.y, z + size - eye.z]
    const steps = Math.max((dx * ray.x + dy * ray.y + dz * ray.z) / Math.hypot(ray.x, ray.y, ray.z) ** 2, 0)
    return Math.hypot(dx - ray.x * steps, dy - ray.y * steps, dz - ray.z * steps)
  }
  const marked = [...dormantNear(game), ...(flagged as ObjectInput[]).filter(({ kind }) => kind !== 'region')]
  return marked.filter((object) => offRay(object) < size * 1.7).sort((a, b) => offRay(a) - offRay(b))[0]
}

export function subjectOf(game: Game, picked: Picked, boxesShow: boolean): Subject {
  const region = regionKeyAt(picked.x, picked.y)
  const { key = region, kind = '' } =
    (boxesShow && markedAt(game, picked)) || (picked.eid && picked.handle < 0 && objectOf(game, picked.eid)) || {}
  const what = kind || (picked.eid ? `tree, instance ${picked.handle} in the woods of` : 'ground, in')
  return {
    place: () => (kind && getObject(game, key)) || picked,
    explain() {
      const facts = Object.entries(explainObject(game, key)).filter(([, value]) => value !== undefined && String(value))
      return [`${what} ${key}`, ...facts.map(([name, value]) => `${name}: ${value}`)].join('\n')
    },
  }
}

/** Adds a million dormant glowcaps, a batch at a time so that the game goes on. */
export async function scatterMillion(game: Game): Promise<void> {
  if (scattered.has(game)) return
  scattered.add(game)
  const random = randomFrom(game.seed, MILLION)
  const { start } = game.survey
  for (let first = 0; first < MILLION && !game.ended; first += BATCH) {
    const batch = Array.from({ length: BATCH }, (_, i) => {
      return {
        key: first + i,
        kind: 'glowcap',
        x: start.x + (random() - 0.5) * SCATTER,
        y: start.y + (random() - 0.5) * SCATTER,
      }
    })
    addObjects(game, batch)
    await new Promise((resolve) => setTimeout(resolve))
  }
}
