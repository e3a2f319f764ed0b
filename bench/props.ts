// Villages of 200,000 props of ten kinds, on hills, seen to 2 km by a moving camera. It is all on default options.
import { createWorld, getAllEntities } from 'bitecs'
import * as lands from 'nearlands'
import { Matrix4 } from 'three'
import { seeded } from '../test/support/random.js'
import { instancedMeshCuller } from './cluster-peers.js'
import { bytesInUse, duration, median, type Row, ratioRow, time } from './measure.js'
import { viewFrom } from './workloads.js'

const KINDS = Array.from({ length: 10 }, (_, i) => `kind ${i}`)
const LEVELS = [100, 500, 2000]
const FRAMES = 300
/** The peer's props are unit boxes. */
const BOX = [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5]
const SCALE = 6

const hills = (x: number, y: number): number => 60 * Math.sin(x / 300) * Math.cos(y / 400)

function heights({ origin, spacing, samples }: lands.GridRequest): Float32Array {
  return new Float32Array(samples * samples).map((_, i) =>
    hills(origin.x + (i % samples) * spacing, origin.y + Math.floor(i / samples) * spacing),
  )
}

/** Villages of 200, as far apart at any count. */
function villagesOf(count: number): lands.ObjectInput[] {
  const random = seeded(1)
  const side = Math.sqrt(count / 200) * 300
  let [x, y] = [0, 0]
  return Array.from({ length: count }, (_, key) => {
    if (key % 200 === 0) [x, y] = [(random() - 0.5) * side, (random() - 0.5) * side]
    return { key, kind: KINDS[key % 10], x: x + random() * 150, y: y + random() * 150 }
  })
}

const views = Array.from({ length: FRAMES }, (_, frame) => {
  const [x, turn] = [frame / 2, frame / 300]
  const eye = hills(x, 0) + 20
  return viewFrom([x, 0, eye], [x + 1000 * Math.cos(turn), 1000 * Math.sin(turn), eye - 50], LEVELS[2])
})

/** Without a land, each object has its whole height, as the peer's have. */
function createVillages(objects: lands.ObjectInput[], { hasLand = true, hasProps = true }) {
  let now = 0
  const world = lands.attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, now: () => now })
  const on = hasLand ? lands.addLandscape(world, { heights }) : undefined
  const viewpoint = new lands.Viewpoint()
  lands.addViewer(world, viewpoint)
  const pose = ({ key }: lands.StreamObject) => ({ turn: key as number, scale: SCALE })
  for (const kind of hasProps ? KINDS : []) lands.addProps(world, { kind, box: BOX, lodDistances: LEVELS, on, pose })
  lands.addObjects(world, hasLand ? objects : objects.map((object) => ({ ...object, z: hills(object.x, object.y) })))
  /** Returns the instances drawn. */
  function frame(index: number): number {
    let drawn = 0
    now += 1000 / 60
    viewpoint.set(views[index].matrix.elements, 1080)
    lands.updateNearlands(world)
    for (const kind of KINDS) {
      for (let lod = 0; lod < LEVELS.length; lod++) {
        const { ids, count } = lands.drawBatch(world, kind, lod)
        for (let i = 2; i < count; i += 4) drawn += ids[i]
      }
    }
    return drawn
  }
  let frames = 0
  do frame(0)
  while (++frames < 1e4 && !lands.progressOf(world).done)
  return { world, frame, frames }
}

function peersFor(objects: lands.ObjectInput[]) {
  const matrix = new Matrix4()
  return KINDS.map((kind) => {
    const own = objects.filter((object) => object.kind === kind)
    const matrices = new Float32Array(own.length * 16)
    for (const [i, { key, x, y }] of own.entries()) {
      matrix
        .makeRotationZ(key as number)
        .multiplyScalar(SCALE)
        .setPosition(x, y, hills(x, y))
      matrix.elements[15] = 1
      matrix.toArray(matrices, i * 16)
    }
    return instancedMeshCuller(matrices, LEVELS.slice(0, -1))
  })
}

async function measure(count: number): Promise<{ rows: Row[]; changeMs: number }> {
  const objects = villagesOf(count)
  const start = await bytesInUse()
  const bare = createVillages(objects, { hasProps: false })
  const middle = await bytesInUse()
  const { world, frame, frames } = createVillages(objects, {})
  const bytes = ((await bytesInUse()) - middle - (middle - start)) / count
  const alone = createVillages(objects, { hasLand: false })
  const peers = peersFor(objects)
  const theirFrame = (index: number): number =>
    peers.flatMap((cull) => cull(views[index])).reduce((sum, list) => sum + list.length, 0)
  const [drawn, exact] = [frame(0), theirFrame(0)]
  if (drawn < exact * 0.9 || drawn > exact * 1.5)
    throw new Error(`nearlands draws ${drawn} props, and its peer ${exact}.`)
  const sides = [alone.frame, frame, theirFrame]
  const times: number[][] = sides.map(() => [])
  for (let first = 0; first < FRAMES * 4; first += 60)
    for (const [side, step] of sides.entries())
      for (let i = first; i < first + 60; i++) times[side].push(time(() => step(i % FRAMES)))
  const [ours, withLand, theirs] = times.map((all) => median(all.slice(FRAMES)))
  const changes = Array.from({ length: 600 }, (_, i) =>
    time(() => {
      lands.addObjects(world, [{ key: count + i, kind: KINDS[0], x: 100 + i, y: 5 }])
      lands.moveObject(world, i * 2, { x: 100 + i, y: -5 })
      lands.destroyObject(world, i * 2 + 1)
      frame(FRAMES - 1)
    }),
  )
  const name = `${count.toLocaleString('en')} props`
  const isTarget = count === 200_000
  const rows: Row[] = [
    ratioRow(`${name}: a frame`, '@three.ez/instanced-mesh', ours, theirs, isTarget ? 5 : undefined),
    ratioRow(`${name}: with the land that they stand on`, 'the same, without land', withLand, theirs),
    { work: `${name}: beyond its object, each takes`, ours: '', value: bytes, unit: ' B', atMost: 80 },
    {
      work: `${name}: frames until all stand`,
      ours: `${getAllEntities(world).length - getAllEntities(bare.world).length} entities`,
      value: frames,
      unit: '',
    },
  ]
  return { rows, changeMs: median(changes.slice(200)) }
}

export async function run(): Promise<Row[]> {
  const [small, large] = [await measure(200_000), await measure(2_000_000)]
  const change: Row = {
    work: 'Building, moving and destroying one, and the frame, among 2,000,000',
    peer: 'among 200,000',
    ours: duration(large.changeMs),
    theirs: duration(small.changeMs),
    value: large.changeMs / small.changeMs,
    unit: '× the time',
    atMost: 1.5,
  }
  return [...small.rows, ...large.rows, change]
}
