// Three ways to stream the same objects with the same bitECS calls: nearlands, and two baselines that a user might write.
import { addComponent, addEntity, createWorld, removeEntity, type World } from 'bitecs'
import Flatbush from 'flatbush'
import {
  addDetector,
  addObjects,
  addViewer,
  attachNearlands,
  componentsOf,
  defineKind,
  type NearlandsOptions,
  type ObjectInput,
  updateNearlands,
  Viewpoint,
} from 'nearlands'
import { seeded } from '../test/support/random.js'

export const RADIUS = 400
const IN_REACH = 5000
const SIZE = 2

export interface Streamer {
  frame(x: number, y: number): void
  /** The keys of what is spawned. */
  spawned(): number[]
}

/** A square around the origin, always of the same density. */
export function scatterObjects(count: number): ObjectInput[] {
  const random = seeded(1)
  const side = Math.sqrt((count / IN_REACH) * Math.PI) * RADIUS
  return Array.from({ length: count }, (_, key) => ({
    key,
    kind: 'rock',
    x: (random() - 0.5) * side,
    y: (random() - 0.5) * side,
    size: SIZE,
  }))
}

export function createGame(capacity = 40_000) {
  const keys = new Int32Array(capacity).fill(-1)
  const Position = { x: new Float64Array(keys.length), y: new Float64Array(keys.length) }
  return { world: createWorld(), Position, keys, Rock: {}, spawned: () => Array.from(keys).filter((key) => key >= 0) }
}

/** Each component that a game takes costs bitECS an observer. An adapter takes some of them; this takes all that a spread does. */
export const takeComponents = (world: World): unknown => ({ ...componentsOf(world) })

interface Extras {
  components?: boolean
  /** A viewer that sees a screen around the player, and the `SpatialNode` entities. */
  watched?: boolean
  /** By default it has no margin, so that it spawns just what the peers do. */
  detector?: { margin?: number }
}

export function nearlandsStreamer(
  objects: ObjectInput[],
  options: Omit<NearlandsOptions, 'position'>,
  { components = false, watched = false, detector = { margin: 0 } }: Extras = {},
): Streamer {
  const { world, Position, keys, Rock, spawned } = createGame()
  attachNearlands(world, { position: Position, ...options })
  defineKind(world, 'rock', {
    spawn(eid, object) {
      addComponent(world, eid, Rock)
      keys[eid] = object.key as number
    },
    despawn(eid) {
      keys[eid] = -1
    },
  })
  addObjects(world, objects)
  const player = addEntity(world)
  addDetector(world, { follow: player, radius: RADIUS, ...detector })
  if (components) takeComponents(world)
  const view = watched && componentsOf(world).SpatialNode && new Viewpoint()
  if (view) addViewer(world, view)
  return {
    spawned,
    frame(x, y) {
      Position.x[player] = x
      Position.y[player] = y
      if (view) view.setRect(x - 320, y - 180, 640, 360, 1080)
      updateNearlands(world)
    },
  }
}

export function createBaseline(objects: ObjectInput[], radius = RADIUS, capacity?: number) {
  const { world, Position, keys, Rock, spawned } = createGame(capacity)
  const [StreamFlag, SpatialBounds, Spawned] = [{}, {}, {}]
  const places = Float64Array.from(objects.flatMap(({ x, y }) => [x, y]))
  const bush = new Flatbush(objects.length)
  for (const { x, y } of objects) bush.add(x - SIZE / 2, y - SIZE / 2, x + SIZE / 2, y + SIZE / 2)
  bush.finish()
  return {
    spawned,
    near: (x: number, y: number): number[] =>
      bush.search(x - radius, y - radius, x + radius, y + radius, (_id, minX, minY, maxX, maxY) => {
        const dx = Math.max(minX - x, 0, x - maxX)
        const dy = Math.max(minY - y, 0, y - maxY)
        return dx * dx + dy * dy <= radius * radius
      }),
    spawn(key: number): number {
      const eid = addEntity(world)
      addComponent(world, eid, StreamFlag)
      addComponent(world, eid, Position)
      Position.x[eid] = places[key * 2]
      Position.y[eid] = places[key * 2 + 1]
      addComponent(world, eid, Rock)
      addComponent(world, eid, SpatialBounds)
      addComponent(world, eid, Spawned)
      keys[eid] = key
      return eid
    },
    despawn(eid: number): void {
      keys[eid] = -1
      removeEntity(world, eid)
    },
  }
}

export function setStreamer(objects: ObjectInput[]): Streamer {
  const { near, spawn, despawn, spawned } = createBaseline(objects)
  const entities = new Map<number, number>()
  return {
    spawned,
    frame(x, y) {
      const wanted = new Set(near(x, y))
      for (const [key, eid] of entities) {
        if (wanted.has(key)) continue
        despawn(eid)
        entities.delete(key)
      }
      for (const key of wanted) if (!entities.has(key)) entities.set(key, spawn(key))
    },
  }
}

export function stampStreamer(objects: ObjectInput[]): Streamer {
  const { near, spawn, despawn, spawned } = createBaseline(objects)
  const stamps = new Int32Array(objects.length)
  const entities = new Int32Array(objects.length)
  let last: number[] = []
  let stamp = 0
  return {
    spawned,
    frame(x, y) {
      const wanted = near(x, y)
      stamp++
      for (const key of wanted) stamps[key] = stamp
      for (const key of last) {
        if (stamps[key] === stamp) continue
        despawn(entities[key])
        entities[key] = 0
      }
      for (const key of wanted) entities[key] ||= spawn(key)
      last = wanted
    },
  }
}

/** The floor: only the bitECS calls for as many objects as come and go in a step of this share of the radius. */
export function floorStreamer(objects: ObjectInput[], share: number): Streamer {
  const { spawn, despawn, spawned } = createBaseline(objects.slice(0, IN_REACH))
  const entities = Array.from({ length: IN_REACH }, (_, key) => spawn(key))
  const turnover = Math.round((IN_REACH * 2 * share) / Math.PI)
  let next = 0
  return {
    spawned,
    frame() {
      for (let i = 0; i < turnover; i++, next = (next + 1) % IN_REACH) {
        despawn(entities[next])
        entities[next] = spawn(next)
      }
    },
  }
}
