// 131 km at 1 m, seen at 1080p with a pixel error of 2, from 60 m above the ground at 60 m/s.
import { addEntity, createWorld, removeEntity, type World } from 'bitecs'
import {
  addDetector,
  addGroundTexture,
  addLandscape,
  addStamp,
  addViewer,
  attachNearlands,
  type GridRequest,
  heightAt,
  progressOf,
  updateNearlands,
  Viewpoint,
} from 'nearlands'
import { GroundTextureBuffers, LandscapeBuffers } from 'nearlands/gpu'
import { createPeer } from './landscape-peer.js'
import { bytesInUse, duration, garbageOf, interleave, median, type Row, ratioRow, time } from './measure.js'
import { loadHeights, SAMPLES, viewFrom } from './workloads.js'

const SIDE = 2 ** 17
const SPACING = SIDE / (SAMPLES - 1)
const FRAMES = 1200
const { heights: map } = loadHeights()

/** The map, mirrored without end, with bumps down to 4 m that it lacks. Coarse levels leave out those they cannot hold. */
function groundAt(x: number, y: number, spacing = 1): number {
  const [u, v] = [x, y].map((along) =>
    Math.min(Math.abs((Math.abs(along + SIDE) % (SIDE * 2)) - SIDE) / SPACING, SAMPLES - 1.001),
  )
  const at = Math.floor(v) * SAMPLES + Math.floor(u)
  const along = (first: number): number => map[first] + (map[first + 1] - map[first]) * (u % 1)
  let height = along(at) + (along(at + SAMPLES) - along(at)) * (v % 1)
  for (let wave = 128; wave >= spacing * 4; wave /= 2)
    height += wave * 0.012 * Math.sin(((x + y * 0.4) / wave) * 6) * Math.cos((y / wave) * 5)
  return height
}

const viewAt = (frame: number) => {
  const [x, y] = [60_000 + frame, 70_000]
  const z = groundAt(x, y, 64) + 60
  return viewFrom([x, y, z], [x + 1000, y + 100, z - 150], 2e6)
}
const views = Array.from({ length: FRAMES }, (_, frame) => viewAt(frame))

/** Lanes of 200 m in three lines, spread evenly over a square around the flight, and about 1 m off the ground. */
function addLanes(world: World, land: number, count: number, side: number): void {
  for (let i = 0; i < count; i++) {
    const [u, v] = [60_600 + (((i * 0.754877666) % 1) - 0.5) * side, 70_000 + (((i * 0.569840291) % 1) - 0.5) * side]
    const points = [0, 1, 2, 3].map((k) => {
      const [x, y] = [u + Math.cos(i + k / 9) * k * 67, v + Math.sin(i + k / 9) * k * 67]
      return { x, y, z: groundAt(x, y) + 1 }
    })
    addStamp(world, land, { points, width: 6 })
  }
}

const ROAD = Array.from({ length: 200 }, (_, i) => {
  const [x, y] = [51_000 + i * 100, 70_000 + Math.sin(i) * 30]
  return { x, y, z: groundAt(x, y, 64) }
})
const SOIL = new Uint8Array(65 * 65 * 4).fill(99)

async function createFlight(reach: number, { stamps = 0, side = SIDE, textured = false } = {}) {
  const before = await bytesInUse()
  let [now, sourceMs] = [0, 0]
  const world = attachNearlands(createWorld(), {
    position: { x: [], y: [], z: [] },
    now: () => now,
    budget: { ms: Infinity },
  })
  const heights = ({ origin, spacing, samples }: GridRequest): Float32Array => {
    const grid = new Float32Array(samples * samples)
    sourceMs += time(() => {
      for (let at = 0; at < grid.length; at++)
        grid[at] = groundAt(origin.x + (at % samples) * spacing, origin.y + Math.floor(at / samples) * spacing, spacing)
    })
    return grid
  }
  const land = addLandscape(world, { heights, reach })
  const viewpoint = new Viewpoint()
  addViewer(world, viewpoint, { pixelError: 2 })
  const buffers = new LandscapeBuffers(world, land)
  addLanes(world, land, stamps, side)
  const texels = (): Uint8Array => SOIL
  const soil = textured && new GroundTextureBuffers(world, addGroundTexture(world, land, { name: 'soil', texels }))
  const frame = (index: number): void => {
    now += 16
    viewpoint.set(views[index].matrix.elements, 1080)
    updateNearlands(world)
    buffers.update()
    if (soil) soil.update()
  }
  const settle = (index: number): void => {
    do frame(index)
    while (!progressOf(world, land).done)
  }
  settle(0)
  const timed = (index: number): number => {
    sourceMs = 0
    return time(() => frame(index)) - sourceMs
  }
  const addRoad = (): number => {
    let road = 0
    const ms = time(() => {
      road = addStamp(world, land, { points: ROAD, width: 8 })
      heightAt(world, ROAD[0])
    })
    removeEntity(world, road)
    heightAt(world, ROAD[0])
    return ms
  }
  return { addRoad, frame, timed, settle, megabytes: ((await bytesInUse()) - before) / 1e6 }
}

/** A server whose players each stand on ground of their own. Returns a tick in which the first few move. */
function createServer(players: number): (moving: number) => void {
  const position = { x: [] as number[], y: [] as number[] }
  const world = attachNearlands(createWorld(), { position, refreshMs: 0, budget: { ms: Infinity } })
  const land = addLandscape(world, { reach: 100, heights: ({ samples }) => new Float32Array(samples * samples) })
  const eids = Array.from({ length: players }, (_, i) => {
    const follow = addEntity(world)
    position.x[follow] = (i % 40) * 512 + 48
    position.y[follow] = Math.floor(i / 40) * 512 + 48
    addDetector(world, { follow, radius: 10, kinds: ['landscape'] })
    return follow
  })
  do updateNearlands(world)
  while (!progressOf(world, land).done)
  let step = 0.1
  return (moving) => {
    step = -step
    for (let i = 0; i < moving; i++) position.x[eids[i]] += step
    updateNearlands(world)
  }
}

function playerRows(): Row[] {
  const [few, many, busy] = [150, 1200, 1200].map(createServer)
  // In turns of a second of ticks, since a server does not share its caches with two others.
  const sides = [() => few(1), () => many(1), () => busy(1200)].map((tick) => () => Array.from({ length: 20 }, tick))
  const [among150, among1200, all] = interleave(sides, 100).map((ms) => ms / 20)
  const [work, ours] = ['A tick in which one of 1,200 players moves', duration(among1200)]
  return [
    {
      work,
      ours,
      peer: 'one of 150',
      theirs: duration(among150),
      value: among1200 / among150,
      unit: '× the time',
      atMost: 8,
    },
    ratioRow(work, 'all of them moving', among1200, all, 10),
  ]
}

async function stampRows(): Promise<Row[]> {
  const cases = [
    ['', {}, undefined],
    ['10,000 stamps over the 131 km', { stamps: 10_000 }, 1.3],
    ['10,000 stamps within 20 km', { stamps: 10_000, side: 40_000 }, 1.3],
    ['100,000 stamps over the 131 km', { stamps: 100_000 }, undefined],
    ['a ground texture', { textured: true }, undefined],
  ] as const
  const flights = []
  for (const [, options] of cases) flights.push(await createFlight(SIDE / 2, options))
  const times = cases.map((): number[] => [])
  for (let first = 0; first < FRAMES; first += 60)
    for (const [side, { timed }] of flights.entries())
      for (let i = first; i < first + 60; i++) times[side].push(timed(i))
  const medians = times.map((all) => median(all.slice(FRAMES / 4)))
  const road = median(Array.from({ length: 30 }, flights[0].addRoad))
  return [
    ...cases.slice(1).map(([name, , atMost], i) => ({
      work: `That update with ${name}`,
      ours: duration(medians[i + 1]),
      peer: 'without',
      theirs: duration(medians[0]),
      value: medians[i + 1] / medians[0],
      unit: '× the time',
      atMost,
    })),
    { work: 'Adding a road of 20 km under the eye, and reading it', ours: '', value: road, unit: ' ms', atMost: 16 },
  ]
}

export async function run(): Promise<Row[]> {
  const [near, far] = [await createFlight(SIDE / 2), await createFlight(SIDE * 5)]
  const peer = createPeer(groundAt, SIDE)
  const theirFrame = (index: number): Promise<number> => peer.timed(views[index].camera)
  for (let i = 0; i < 300; i++) await theirFrame(0)
  const times: number[][] = [[], [], []]
  // In turns of a second of flight.
  for (let first = 0; first < FRAMES; first += 60) {
    for (const [side, timed] of [near.timed, far.timed, theirFrame].entries())
      for (let i = first; i < first + 60; i++) times[side].push(await timed(i))
  }
  if (!(peer.finest() <= 2)) throw new Error(`The peer's finest tiles have a spacing of ${peer.finest()}.`)
  const [ours, wide, theirs] = times.map((all) => median(all.slice(FRAMES / 4)))
  // Rocking between two views refines in every frame, and loads nothing.
  let turn = 0
  const rock = (): void => near.frame(FRAMES - 1 - (turn++ & 1))
  // The compiler's output counts as heap, so a first measurement is the warm-up.
  garbageOf(rock, 3000)
  const garbage = garbageOf(rock, 1000)
  near.settle(FRAMES - 1)
  const still = median(Array.from({ length: 5000 }, () => near.timed(FRAMES - 1)))
  return [
    ratioRow("A landscape's update and its records, 131 km at 1 m", '3d-tiles-renderer', ours, theirs, 8),
    { work: 'Garbage in such an update without a load', ours: `${garbage} B`, value: garbage, unit: ' B', atMost: 0 },
    { work: 'A still, settled frame', ours: duration(still), value: still * 1000, unit: ' µs' },
    { work: "Memory held, with the texture's copy", ours: '', value: near.megabytes, unit: ' MB', atMost: 32 },
    { work: 'Ten times the reach', ours: duration(wide), value: wide / ours, unit: '× the time', atMost: 2 },
    { work: 'Ten times the reach', ours: '', value: far.megabytes / near.megabytes, unit: '× the memory', atMost: 2 },
    ...(await stampRows()),
    ...playerRows(),
  ]
}
