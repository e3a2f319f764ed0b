// Ten million instances in 2,500 clusters of 320 m, seen to 8 km from 60 m up.
import { createWorld } from 'bitecs'
import { addCluster, addViewer, attachNearlands, drawBatch, InstanceSet, updateNearlands, Viewpoint } from 'nearlands'
import { seeded } from '../test/support/random.js'
import { bytesInUse, duration, garbageOf, median, type Row, time } from './measure.js'
import { viewFrom } from './workloads.js'

const [SIDE, CELL, EACH, FRAMES] = [50, 320, 4000, 600]
const LEVELS = { lodDistances: [80, 300, 1200, 2400, 4800, 8000], lodKeep: [1, 1, 1, 1 / 4, 1 / 16, 1 / 64] }
const views = Array.from({ length: FRAMES }, (_, frame) => {
  const [x, y, turn] = [7000 + frame, 8000, frame / 600]
  return viewFrom([x, y, 60], [x + 1000 * Math.cos(turn), y + 1000 * Math.sin(turn), 0], 8000).matrix.elements
})

function setAt(x: number, y: number, count: number, random: () => number): InstanceSet {
  const ranges = [CELL, CELL, 20, 0.6, 6]
  const transforms = new Float32Array(count * 5).map((_, i) => random() * ranges[i % 5] + (i % 5 === 3 ? 0.7 : 0))
  return new InstanceSet({ ...LEVELS, transforms, layout: 'point', box: [-2, -2, 0, 2, 2, 12], origin: { x, y } })
}

function createScene(sets: InstanceSet[]) {
  const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] } })
  const viewpoint = new Viewpoint()
  addViewer(world, viewpoint)
  for (const set of sets) addCluster(world, set, { batch: 'pine' })
  /** Returns the instances drawn. */
  return (index: number, counting = false): number => {
    let drawn = 0
    viewpoint.set(views[index], 1080)
    updateNearlands(world)
    for (let lod = 0; lod < LEVELS.lodKeep.length; lod++) {
      const { ids, count } = drawBatch(world, 'pine', lod)
      for (let i = 2; counting && i < count; i += 4) drawn += ids[i]
    }
    return drawn
  }
}

export async function run(): Promise<Row[]> {
  const random = seeded(1)
  const before = await bytesInUse()
  const sets = Array.from({ length: SIDE * SIDE }, (_, i) =>
    setAt((i % SIDE) * CELL, Math.floor(i / SIDE) * CELL, EACH, random),
  )
  const frame = createScene(sets)
  const drawn = Math.max(...views.map((_, index) => frame(index, true)))
  const bytes = ((await bytesInUse()) - before) / (sets.length * EACH)
  const behind = Array.from({ length: sets.length * 9 }, (_, i) =>
    setAt((-1 - (i % 150)) * CELL, Math.floor(i / 150) * CELL, 40, random),
  )
  const wide = createScene([...sets, ...behind])
  const times: number[][] = [[], []]
  for (let first = 0; first < FRAMES * 3; first += 60) {
    for (const [side, step] of [frame, wide].entries())
      for (let i = first; i < first + 60; i++) times[side].push(time(() => step(i % FRAMES)))
  }
  const [moving, tenfold] = times.map((all) => median(all.slice(FRAMES)))
  const still = median(Array.from({ length: 5000 }, () => time(() => frame(0))))
  let turn = 0
  const garbage = garbageOf(() => frame(turn++ % FRAMES), FRAMES)
  return [
    {
      work: '10,000,000 plants: an update and all draw lists',
      ours: duration(moving),
      value: moving * 6,
      unit: '% of 60 Hz',
    },
    { work: 'The most that it draws', ours: '', value: drawn, unit: '', atMost: 200_000 },
    { work: 'The moving frame over a still one', ours: duration(still), value: moving / still, unit: '×', atLeast: 50 },
    { work: 'Garbage in the moving frame', ours: '', value: garbage, unit: ' B' },
    {
      work: 'Ten times the clusters',
      ours: duration(tenfold),
      value: tenfold / moving,
      unit: '× the time',
      atMost: 1.5,
    },
    { work: 'A point instance', ours: '', value: bytes, unit: ' B', atMost: 40 },
  ]
}
