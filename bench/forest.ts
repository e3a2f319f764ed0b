// A forest of half a million plants on default options: its first view, a drive through it, and a dig among stamps.
// The source's own time is left out of every figure.
import { createWorld, type World } from 'bitecs'
import * as lands from 'nearlands'
import { Matrix4, Vector3 } from 'three'
import { instancedMeshCuller } from './cluster-peers.js'
import { duration, median, type Row, ratioRow, time } from './measure.js'
import { viewFrom } from './workloads.js'

const BUDGET_MS = 2
const TREE = { box: [-3, -3, 0, 3, 3, 14], density: 0.014 / 3, slope: [0, 35], scale: [0.7, 1.4] } as const
const FAR = { lodDistances: [120, 500, 2500], lodKeep: [1, 1, 1 / 4], lodFade: 0.2 }
const SPECIES: lands.LandscapeScatterOptions[] = [
  ...['pine', 'oak', 'birch'].map((batch) => ({ batch, ...TREE, ...FAR })),
  { batch: 'bush', box: [-1, -1, 0, 1, 1, 1.5], density: 0.05, lodDistances: [80, 250] },
  { batch: 'rock', box: [-1, -1, -0.3, 1, 1, 1], density: 0.005, lean: 1, lodDistances: [150, 600] },
  { batch: 'grass', box: [-0.4, -0.4, 0, 0.4, 0.4, 0.7], density: 2, lodDistances: [25, 60] },
]

const hills = (x: number, y: number): number =>
  60 * Math.sin(x / 300) * Math.cos(y / 400) +
  9 * Math.sin(x / 70 + 1) * Math.sin(y / 55) +
  0.6 * Math.sin(x / 13) * Math.sin(y / 11)

/** A clock that stands still while the source works, so that the source takes nothing from the budget either. */
const realNow = performance.now.bind(performance)
let sourceMs = 0
performance.now = () => realNow() - sourceMs

function heights({ origin, spacing, samples }: lands.GridRequest): Float32Array {
  const start = realNow()
  const grid = new Float32Array(samples * samples)
  for (let i = 0; i < grid.length; i++)
    grid[i] = hills(origin.x + (i % samples) * spacing, origin.y + Math.floor(i / samples) * spacing)
  sourceMs += realNow() - start
  return grid
}

function createForest(species: lands.LandscapeScatterOptions[], byPromise: boolean) {
  let now = 0
  const world: World = lands.attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, now: () => now })
  const land = lands.addLandscape(world, { heights: byPromise ? async (grid) => heights(grid) : heights })
  const entities = [land, ...species.map((options) => lands.addScatter(world, land, options))]
  const viewpoint = new lands.Viewpoint()
  lands.addViewer(world, viewpoint)
  /** Returns its time. */
  async function frameAt(x: number): Promise<number> {
    const eye = hills(x, 0) + 3
    viewpoint.set(viewFrom([x, 0, eye], [x + 100, 20, eye], 20_000).matrix.elements, 1080)
    now += 1000 / 60
    await new Promise(setImmediate)
    return time(() => {
      lands.updateNearlands(world)
      for (const { batch, lodDistances = [] } of species)
        for (let lod = 0; lod < lodDistances.length; lod++) lands.drawBatch(world, batch, lod)
    })
  }
  async function fill(): Promise<number[]> {
    const times: number[] = []
    do times.push(await frameAt(0))
    while (!entities.every((eid) => lands.progressOf(world, eid).done))
    return times
  }
  function countPlants(): number {
    return lands.componentsOf(world).Cluster.instances.reduce((sum, set) => sum + (set?.count ?? 0), 0)
  }
  return { world, land, frameAt, fill, countPlants }
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)

async function viewAndDrive(
  name: string,
  species: lands.LandscapeScatterOptions[],
  byPromise: boolean,
): Promise<Row[]> {
  const [frames, work, slow]: number[][] = [[], [], []]
  let plants = 0
  for (let round = 0; round < 4; round++) {
    const { frameAt, fill, countPlants } = createForest(species, byPromise)
    const first = await fill()
    plants = countPlants()
    const drive: number[] = []
    for (let frame = 1; frame <= 3000; frame++) drive.push(await frameAt(frame / 2))
    // The first round only warms up.
    if (round === 0) continue
    frames.push(first.length)
    work.push(sum(first))
    slow.push(drive.sort((a, b) => a - b)[Math.floor(drive.length * 0.99)])
  }
  const isTarget = species === SPECIES
  return [
    {
      work: `${name}: frames until the first view is whole`,
      ours: `${plants} plants`,
      value: median(frames),
      unit: '',
      atMost: isTarget ? 60 : undefined,
    },
    {
      work: `${name}: the work of that view`,
      ours: duration(median(work)),
      value: (median(work) * 1e6) / plants,
      unit: ' ns a plant',
    },
    {
      work: `${name}: 99th percentile of a drive at 30 m/s`,
      ours: duration(median(slow)),
      value: median(slow) / BUDGET_MS,
      unit: '× budget.ms',
      atMost: isTarget ? 1.5 : undefined,
    },
  ]
}

async function changeAmongStamps(count: number): Promise<Row[]> {
  const sides = [createForest(SPECIES, false), createForest(SPECIES, false)]
  const across = Math.sqrt(count)
  for (let i = 0; i < count; i++) {
    const [x, y] = [i % across, i / across].map((place) => 600 + (Math.floor(place) * 3500) / across)
    lands.addStamp(sides[0].world, sides[0].land, { points: [{ x, y, z: hills(x, y) }], width: 12, clear: true })
  }
  for (const side of sides) await side.fill()
  const changes = {
    'A dig': ({ world, land }: (typeof sides)[0], x: number, y: number) =>
      lands.editLandscape(world, land, [x, y, 0, x + 2, y + 2, 0], (height) => height - 0.5),
    'One more stamp': ({ world, land }: (typeof sides)[0], x: number, y: number) =>
      lands.addStamp(world, land, { points: [{ x, y, z: hills(x, y) }], width: 4, clear: true }),
  }
  const rows: Row[] = []
  for (const [name, change] of Object.entries(changes)) {
    const times: number[][] = [[], []]
    for (let round = 0; round < 60; round++) {
      for (const [i, side] of sides.entries()) {
        const start = performance.now()
        await change(side, 5 + (round % 8) * 9, Math.floor(round / 8) * 9 - 30)
        times[i].push(performance.now() - start + (await side.frameAt(0)))
        await side.fill()
      }
    }
    const [among, alone] = times.map((all) => median(all.slice(15)))
    const work = `${name} and its frame, with ${count.toLocaleString('en')} stamps elsewhere`
    rows.push({
      work,
      peer: 'without them',
      ours: duration(among),
      theirs: duration(alone),
      value: among / alone,
      unit: '× the time',
      atMost: 1.5,
    })
  }
  return rows
}

/** Ours grows the plants, sets them on the land, which it also loads, and culls. The peer is handed their matrices. */
async function fillAMillion(): Promise<Row> {
  const lodDistances = FAR.lodDistances
  const [ours, theirs]: number[][] = [[], []]
  let count = 0
  for (let round = 0; round < 3; round++) {
    const { world, fill, countPlants } = createForest([{ batch: 'pine', ...TREE, lodDistances, density: 0.046 }], false)
    ours.push(sum(await fill()))
    count = countPlants()
    const matrices = new Float32Array(count * 16)
    const matrix = new Matrix4()
    let filled = 0
    for (const set of lands.componentsOf(world).Cluster.instances) {
      for (let at = 0; set && at < set.count * 5; at += 5) {
        const [x, y, z, scale, turn] = set.transforms.subarray(at, at + 5)
        matrix.makeRotationZ(turn).scale(new Vector3(scale, scale, scale))
        matrix.setPosition(set.origin.x + x, set.origin.y + y, set.origin.z + z).toArray(matrices, filled++ * 16)
      }
    }
    theirs.push(time(() => instancedMeshCuller(matrices, lodDistances.slice(0, -1))))
  }
  const work = `Filling a forest of ${count.toLocaleString('en')}`
  return ratioRow(work, '@three.ez/instanced-mesh with its BVH', median(ours), median(theirs))
}

export async function run(): Promise<Row[]> {
  const tenfold = SPECIES.map((options) => ({ ...options, density: options.density * 10 }))
  return [
    ...(await viewAndDrive('A forest', SPECIES, false)),
    ...(await viewAndDrive('With heights by promise', SPECIES, true)),
    ...(await viewAndDrive('At ten times the density', tenfold, false)),
    await fillAMillion(),
    ...(await changeAmongStamps(4900)),
    ...(await changeAmongStamps(48_400)),
  ]
}
