// Many detectors: a server's tick with enter and leave events, and a crowd of which few move.
import { addComponent, addEntity } from 'bitecs'
import { addDetector, addObjects, attachNearlands, defineKind, type ObjectInput, updateNearlands } from 'nearlands'
import { seeded } from '../test/support/random.js'
import { duration, interleave, type Row, ratioRow } from './measure.js'
import { moversRow } from './movers.js'
import { createBaseline, createGame, scatterObjects } from './streamers.js'

const UNLIMITED = { refreshMs: 0, budget: { spawns: Infinity, ms: Infinity }, cache: { max: 0 } }
const PLAYERS = 1000
/** About 200 objects are in each player's sight. A player goes a hundredth of it in a tick, as in the walk. */
const SIGHT = 80
const TICKS = 16
const CAPACITY = 400_000

interface Server {
  tick(round: number): void
  /** By player: the sum of the keys that it has been told of and that have not left, and how many events there were. */
  sums: Float64Array
}

const random = seeded(3)
const starts = Array.from({ length: PLAYERS }, () => [
  random.between(-4500, 4500),
  random.between(-4500, 4500),
  random() * 7,
])
const placeX = (player: number, round: number): number =>
  starts[player][0] + Math.cos(starts[player][2]) * round * SIGHT * 0.01
const placeY = (player: number, round: number): number =>
  starts[player][1] + Math.sin(starts[player][2]) * round * SIGHT * 0.01

function nearlandsServer(objects: ObjectInput[]): Server {
  const { world, Position, keys, Rock } = createGame(CAPACITY)
  const sums = new Float64Array(PLAYERS)
  attachNearlands(world, { position: Position, ...UNLIMITED })
  defineKind(world, 'rock', {
    spawn(eid, object) {
      addComponent(world, eid, Rock)
      keys[eid] = object.key as number
    },
  })
  addObjects(world, objects)
  const players = starts.map((_, player) => {
    const follow = addEntity(world)
    const onEnter = (eid: number): void => {
      sums[player] += keys[eid]
    }
    const onLeave = (eid: number): void => {
      sums[player] -= keys[eid]
    }
    addDetector(world, { follow, radius: SIGHT, margin: 0, onEnter, onLeave })
    return follow
  })
  return {
    sums,
    tick(round) {
      for (let player = 0; player < PLAYERS; player++) {
        Position.x[players[player]] = placeX(player, round)
        Position.y[players[player]] = placeY(player, round)
      }
      updateNearlands(world)
    },
  }
}

/** A search and a Set for each player, and a count of the players that hold each object. */
function baselineServer(objects: ObjectInput[]): Server {
  const { near, spawn, despawn } = createBaseline(objects, SIGHT, CAPACITY)
  const sums = new Float64Array(PLAYERS)
  const [holders, entities] = [new Int32Array(objects.length), new Int32Array(objects.length)]
  const seen = starts.map(() => new Set<number>())
  return {
    sums,
    tick(round) {
      for (let player = 0; player < PLAYERS; player++) {
        const [before, now] = [seen[player], new Set(near(placeX(player, round), placeY(player, round)))]
        for (const key of before) {
          if (now.has(key)) continue
          sums[player] -= key
          if (--holders[key] === 0) despawn(entities[key])
        }
        for (const key of now) {
          if (before.has(key)) continue
          if (holders[key]++ === 0) entities[key] = spawn(key)
          sums[player] += key
        }
        seen[player] = now
      }
    },
  }
}

/** The same with a stamped typed array in place of the Sets. */
function stampServer(objects: ObjectInput[]): Server {
  const { near, spawn, despawn } = createBaseline(objects, SIGHT, CAPACITY)
  const sums = new Float64Array(PLAYERS)
  const [holders, entities, stamps] = [0, 1, 2].map(() => new Int32Array(objects.length))
  const seen = starts.map((): number[] => [])
  let stamp = 0
  return {
    sums,
    tick(round) {
      for (let player = 0; player < PLAYERS; player++) {
        const [before, now] = [seen[player], near(placeX(player, round), placeY(player, round))]
        stamp += 2
        for (const key of before) stamps[key] = stamp
        for (const key of now) {
          if (stamps[key] !== stamp) {
            if (holders[key]++ === 0) entities[key] = spawn(key)
            sums[player] += key
          }
          stamps[key] = stamp + 1
        }
        for (const key of before) {
          if (stamps[key] !== stamp) continue
          sums[player] -= key
          if (--holders[key] === 0) despawn(entities[key])
        }
        seen[player] = now
      }
    },
  }
}

function crowdRow(count: number): Row {
  const { world, Position } = createGame(count * 30)
  const side = Math.ceil(Math.sqrt(count))
  attachNearlands(world, { position: Position, ...UNLIMITED })
  defineKind(world, 'rock', { spawn() {} })
  const people = Array.from({ length: count }, (_, i) => {
    const [follow, x, y] = [addEntity(world), (i % side) * 200, Math.floor(i / side) * 200]
    Position.x[follow] = x
    Position.y[follow] = y
    addDetector(world, { follow, radius: 50 })
    addObjects(
      world,
      Array.from({ length: 21 }, (_, j) => ({ kind: 'rock', x: x + j, y })),
    )
    return follow
  })
  // Several ticks in a row, so that neither side is charged with the cache that the other emptied.
  const moving = (many: number) => (): void => {
    for (let tick = 0; tick < 10; tick++) {
      for (let i = 0; i < many; i++) Position.x[people[i]] += 0.01
      updateNearlands(world)
    }
  }
  const [one, all] = interleave([moving(1), moving(count)], 24).map((ms) => ms / 10)
  const work = `One of ${count.toLocaleString('en')} detectors moving`
  return {
    work,
    peer: 'all of them moving',
    ours: duration(one),
    theirs: duration(all),
    value: all / one,
    unit: '×',
    atLeast: 10,
  }
}

export function run(): Row[] {
  const objects = scatterObjects(1_000_000)
  const servers = [nearlandsServer, baselineServer, stampServer].map((create) => create(objects))
  const [ours, sets, stamps] = interleave(
    // Several ticks a round, so that the median counts those in which the neighbour lists are made again.
    servers.map(({ tick }) => (round) => {
      for (let i = 0; i < TICKS; i++) tick(round * TICKS + i)
    }),
    12,
  ).map((ms) => ms / TICKS)
  if (servers[0].sums.some((sum, player) => sum === 0 || servers.some(({ sums }) => sums[player] !== sum)))
    throw new Error('The events differ.')
  const work = 'A tick of 1,000 moving players with events, among 1,000,000; no budget, cache or margin'
  return [
    ratioRow(work, 'flatbush, a Set for each player', ours, sets, 3),
    ratioRow(work, 'flatbush, marks', ours, stamps, 1.2),
    moversRow(1000, 10_000),
    moversRow(1000, 100_000),
    crowdRow(5000),
  ]
}
