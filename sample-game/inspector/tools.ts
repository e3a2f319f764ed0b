// What the inspector can tell of a game, and do to it.
import { query } from 'bitecs'
import {
  addObjects,
  componentsOf,
  drawRanges,
  explainObject,
  type Key,
  objectOf,
  type Point,
  removeObject,
  streamStats,
  Visible,
} from 'nearlands'
import { Cell } from '../game/components.js'
import { regionKeyAt } from '../game/land-kinds.js'
import type { Game } from '../game/state.js'
import { randomFrom } from '../maths.js'

const MILLION = 1_000_000
const BATCH = 20_000
/** The side of the square that they lie in, in metres. */
const SCATTER = 24_000
const scattered = new WeakSet<Game>()

export function countsOf(game: Game): Record<string, number> {
  const { Cluster, TerrainPatch, SpatialNode } = componentsOf(game)
  const { objects, queued, loading, spawned, cached, failed, nodes } = streamStats(game)
  const counts = { plants: 0, 'plants in view': 0, triangles: 0 }
  for (const eid of query(game, [Cluster])) {
    counts.plants += Cluster.instances[eid].count
    for (const level of Cluster.instances[eid].lodDistances.keys()) {
      const { ids, count } = drawRanges(game, eid, level)
      for (let run = 0; run < count; run += 2) counts['plants in view'] += ids[run + 1] - ids[run]
    }
  }
  for (const eid of query(game, [TerrainPatch]))
    counts.triangles += (TerrainPatch.visible[eid] * TerrainPatch.mesh[eid].indexCount) / 3
  const [visible, reached] = [Visible, SpatialNode].map((component) => query(game, [component]).length)
  return { objects, queued, loading, spawned, cached, failed, visible, nodes, 'nodes in reach': reached, ...counts }
}

/** Explains the object nearest to a place, be it an entity or dormant; or else the region there. */
export function explainAt(game: Game, { x, y }: Point): string {
  const entities = Array.from(query(game, [componentsOf(game).StreamFlag]), (eid) => objectOf(game, eid))
  const contents = Array.from(query(game, [Cell])).flatMap((eid) => Cell.region[eid].objects)
  let key: Key = regionKeyAt(x, y)
  let nearest = 3 + game.camera.distance * 0.04
  for (const object of [...entities, ...contents]) {
    if (object?.key === undefined || Math.hypot(object.x - x, object.y - y) >= nearest) continue
    nearest = Math.hypot(object.x - x, object.y - y)
    key = object.key
  }
  const facts = Object.entries(explainObject(game, key)).filter(([, value]) => value !== undefined && String(value))
  return [key, ...facts.map(([name, value]) => `${name}: ${value}`)].join('\n')
}

/** A set's density is fixed when it is built. Taking the meadows out makes their grid load them again. */
export function regrowGrass(game: Game): void {
  const objects = Array.from(query(game, [componentsOf(game).StreamFlag]), (eid) => objectOf(game, eid))
  for (const object of objects) if (object?.kind === 'meadow' && object.key) removeObject(game, object.key)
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
