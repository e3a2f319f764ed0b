// Questions to a million dormant objects, and the switch of a large layer.
import Flatbush from 'flatbush'
import {
  addDetector,
  addObjects,
  attachNearlands,
  defineKind,
  findObjects,
  setLayer,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { seeded } from '../test/support/random.js'
import { checkSame, collectGarbage, type Row, race, time, worstUpdateRow } from './measure.js'
import { createGame } from './streamers.js'

const QUERIES = 200

function nearest(count: number): Row {
  const random = seeded(1)
  const side = Math.sqrt(count) * 10
  const point = (): { x: number; y: number } => ({ x: random() * side, y: random() * side })
  const objects = Array.from({ length: count }, (_, key) => ({
    key,
    kind: random() < 0.01 ? 'shop' : 'tree',
    ...point(),
  }))
  const isShop = Uint8Array.from(objects, ({ kind }) => +(kind === 'shop'))
  const places = Array.from({ length: QUERIES * 40 }, point)
  const { world, Position } = createGame(16)
  const index = new Flatbush(count)
  addObjects(attachNearlands(world, { position: Position }), objects)
  for (const { x, y } of objects) index.add(x, y, x, y)
  index.finish()
  const ours = (i: number): number[] =>
    findObjects(world, { at: places[i], kinds: ['shop'], limit: 10 }).map(({ key }) => key as number)
  const theirs = (i: number): number[] =>
    index.neighbors(places[i].x, places[i].y, 10, Infinity, (id) => isShop[id] === 1)
  const repeat = (query: typeof ours) => (round: number) => {
    for (let i = 0; i < QUERIES; i++) query(round * QUERIES + i)
  }
  return race({
    work: `The ten nearest of one kind in a hundred, among ${count.toLocaleString('en')}`,
    peer: 'flatbush neighbors, with a filter',
    atLeast: 0.5,
    per: QUERIES,
    ours: repeat(ours),
    theirs: repeat(theirs),
    check: () => checkSame('nearest', ours(0), theirs(0)),
  })
}

function switching(): Row[] {
  const { world, Position } = createGame(200_000)
  attachNearlands(world, { position: Position })
  defineKind(world, 'ghost', { spawn() {} })
  addObjects(
    world,
    Array.from({ length: 100_000 }, (_, key) => ({
      key,
      kind: 'ghost',
      layer: 'night',
      x: key % 316,
      y: Math.floor(key / 316),
    })),
  )
  addDetector(world, { at: { x: 0, y: 0 }, radius: 1000 })
  const until = (on: boolean): number[] => {
    collectGarbage()
    const times = [time(() => setLayer(world, 'night', on))]
    while (streamStats(world).spawned !== (on ? 100_000 : 0)) times.push(time(() => updateNearlands(world)))
    return times
  }
  return [false, true].map((on) =>
    worstUpdateRow(`A layer of 100,000 in reach going ${on ? 'on' : 'off'}`, () => {
      until(!on)
      return until(on)
    }),
  )
}

export const run = (): Row[] => [nearest(100_000), nearest(1_000_000), ...switching()]
