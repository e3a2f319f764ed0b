// Jobs far larger than a frame, on default options, whose budget is 2 ms. Each game takes all of its components.
import { addEntity } from 'bitecs'
import {
  addDetector,
  addGrid,
  addObjects,
  attachNearlands,
  defineKind,
  type NearlandsOptions,
  type ObjectInput,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { collectGarbage, type Row, time, worstUpdateRow } from './measure.js'
import { createGame, takeComponents } from './streamers.js'

function createStage(radius: number, options: Partial<NearlandsOptions> = {}) {
  const { world, Position } = createGame(400_000)
  let now = 0
  attachNearlands(world, { position: Position, now: () => now, ...options })
  takeComponents(world)
  defineKind(world, 'rock', { spawn() {} })
  const player = addEntity(world)
  addDetector(world, { follow: player, radius })
  /** The times of `count` frames, in each of which the player goes `step` along x. */
  const play = (count: number, step = 0, ms = 16): number[] => {
    collectGarbage()
    return Array.from({ length: count }, () => {
      now += ms
      Position.x[player] += step
      return time(() => updateNearlands(world))
    })
  }
  return { world, play, stats: () => streamStats(world) }
}

function field(count: number, kind = 'rock'): ObjectInput[] {
  const side = Math.ceil(Math.sqrt(count))
  return Array.from({ length: count }, (_, i) => ({
    key: `${kind}-${i}`,
    kind,
    x: ((i % side) - side / 2) * 10,
    y: (Math.floor(i / side) - side / 2) * 10,
  }))
}

function expect(what: string, holds: boolean): void {
  if (!holds) throw new Error(`The budget's benchmark did not see ${what}.`)
}

/** The frames from a jump to the middle of another field, until the first has gone and the second has come. */
function teleport(count: number): number[] {
  const { world, play, stats } = createStage(2600)
  addObjects(world, field(count))
  addObjects(
    world,
    field(count).map(({ kind, x, y }, key) => ({ key, kind, x: x + 20_000, y })),
  )
  while (stats().spawned < count) play(200)
  const times = play(1, 20_000)
  // The last of the first field stay in the cache for five seconds.
  while (stats().pending + stats().queued + stats().cached > 0) times.push(...play(200))
  expect('the other field spawn', stats().spawned === count)
  return times
}

const JOBS: Record<string, () => number[]> = {
  'A teleport in which 5,000 come and go': () => teleport(5000),
  'A teleport in which 50,000 come and go': () => teleport(50_000),
  'A queue of 100,000 while walking'() {
    const { world, play, stats } = createStage(2600)
    addObjects(world, field(100_000))
    const times = play(120, 0.5)
    expect('the queue fill while things spawned', stats().spawned > 120 * 40 && stats().queued > 90_000)
    return times
  },
  'A region of 200,000 opening, then closing'() {
    const { world, play, stats } = createStage(100)
    const contents = field(200_000)
    defineKind(world, 'land', { spawn() {}, contents: () => contents })
    addObjects(world, [{ kind: 'land', x: 0, y: 0, size: 4500 }])
    const times: number[] = []
    while (stats().objects <= 200_000) times.push(...play(20))
    times.push(...play(1, 1e6))
    while (stats().objects > 1) times.push(...play(10))
    return times
  },
  'A grid of 166,000 cells in reach'() {
    const { world, play, stats } = createStage(230)
    defineKind(world, 'cell', { spawn() {}, contents: (_, { x, y }) => [{ kind: 'rock', x, y }] })
    addGrid(world, { kind: 'cell', cellSize: 1 })
    const times = play(300)
    expect('the cells open', stats().spawned > 300 * 20 && stats().queued > 100_000)
    return times
  },
  '30,000 retries a minute apart, then leaving them'() {
    const { world, play, stats } = createStage(2000, { retry: { ms: 60_000 }, onError() {} })
    const down = new Error('The server is down.')
    const load = (): never => {
      throw down
    }
    defineKind(world, 'hut', { load, spawn() {} })
    addObjects(world, field(30_000, 'hut'))
    while (stats().loading < 30_000) play(20)
    const times = [...play(1, 0, 60_000), ...play(60), ...play(1, 1e6)]
    while (stats().pending > 0) times.push(...play(10))
    expect('the loads end', stats().loading === 0)
    return times
  },
}

export const run = (): Row[] =>
  Object.entries(JOBS).map(([work, job]) => worstUpdateRow(work, job, work.includes('50,000') ? 5 : 3))
