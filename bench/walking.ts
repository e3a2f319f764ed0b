// Asking a tile map: what lies at a point, where a box can move, and the way across.
import { readFile } from 'node:fs/promises'
import RAPIER from '@dimforge/rapier2d-compat'
import { addEntity, createWorld } from 'bitecs'
import EasyStar from 'easystarjs'
import {
  type AddTileMapOptions,
  addTileMap,
  attachNearlands,
  findPath,
  moveAndSlide,
  setTile,
  tilesAt,
} from 'nearlands'
import { readLdtk, readTiled } from 'nearlands/formats'
import PF from 'pathfinding'
import { readScenarios } from '../test/support/scenarios.js'
import { duration, garbageOf, interleave, median, type Row, race, ratioRow, time } from './measure.js'

export const TILE = 16
let seed = 1
function random(): number {
  seed = (seed * 48271) % 2147483647
  return seed / 2147483647
}

export async function worldOf(grid: number[][], bodies = 0, now?: () => number, options: AddTileMapOptions = {}) {
  const size = { width: grid.length, height: grid.length, tilewidth: TILE, tileheight: TILE }
  const layers = [{ type: 'tilelayer', id: 1, name: 'Walls', ...size, data: grid.flat() }]
  const tilesets = [{ firstgid: 1, name: 'walls', ...size, image: 'walls.png', columns: 1, tilecount: 1 }]
  const file = new TextEncoder().encode(JSON.stringify({ type: 'map', ...size, layers, tilesets }))
  const position = { x: new Float64Array(bodies + 8), y: new Float64Array(bodies + 8) }
  const world = attachNearlands(createWorld(), { position, now })
  return {
    world,
    position,
    map: addTileMap(world, await readTiled('map.tmj', { read: () => file }), { walls: ['Walls'], ...options }),
  }
}

const scattered = (side: number, share: number): number[][] =>
  Array.from({ length: side }, (_, row) =>
    Array.from(
      { length: side },
      (_, column) => +(random() < share && Math.min(row + column, 2 * side - row - column) > 8),
    ),
  )

/** Passages one cell wide, by a walk that goes back whenever it is stuck. */
function maze(side: number): number[][] {
  const grid = Array.from({ length: side }, () => Array<number>(side).fill(1))
  grid[0][0] = 0
  for (const trail = [[0, 0]]; trail.length > 0; ) {
    const [x, y] = trail[trail.length - 1]
    const ways = [
      [2, 0],
      [0, 2],
      [-2, 0],
      [0, -2],
    ].filter(([dx, dy]) => grid[y + dy]?.[x + dx])
    const [dx, dy] = ways[Math.floor(random() * ways.length)] ?? []
    if (dx === undefined) trail.pop()
    else grid[y + dy][x + dx] = grid[y + dy / 2][x + dx / 2] = 0 * trail.push([x + dx, y + dy])
  }
  return grid
}

const lengthOf = (points: { x: number; y: number }[] = []): number =>
  points.reduce((sum, { x, y }, i) => sum + (i && Math.hypot(x - points[i - 1].x, y - points[i - 1].y)), 0)

async function pathRow(work: string, grid: number[][], atLeast?: number, isCold = false): Promise<Row> {
  const { world, map } = await worldOf(grid)
  const last = grid.length - 2
  const finder = new EasyStar.js()
  finder.setGrid(grid)
  finder.setAcceptableTiles([0])
  finder.enableDiagonals()
  finder.disableCornerCutting()
  finder.enableSync()
  const lengths = [0, 0]
  const centre = (cell: number): { x: number; y: number } => ({ x: (cell + 0.5) * TILE, y: (cell + 0.5) * TILE })
  return race({
    ...{ work, peer: 'easystarjs', atLeast, rounds: 12 },
    ours(round) {
      // Each size of box has its own steps, which are worked out at its first search.
      lengths[0] =
        lengthOf(findPath(world, map, centre(0), centre(last), { limit: Infinity, size: isCold ? 1 + round / 2 : 0 })) /
        TILE
    },
    theirs() {
      finder.findPath(0, 0, last, last, (path) => (lengths[1] = lengthOf(path)))
      finder.calculate()
    },
    check() {
      // The peer counts a diagonal as 1.4, so its way may be a little longer.
      if (!(lengths[0] > 0 && lengths[0] <= lengths[1] + 1e-6 && lengths[1] < lengths[0] * 1.1))
        throw new Error(`${work}: the lengths are ${lengths}`)
    },
  })
}

/** The peer needs a fresh copy of its grid for each search, which is left out of its time. */
async function scenarioRow(name: string, step: number): Promise<Row[]> {
  const samples = process.env.NEARLANDS_SAMPLES
  if (!samples) return []
  const { grid, scenarios } = readScenarios(`${samples}/paths/${name}.map`)
  const { world, map } = await worldOf(grid)
  const finder = PF.JumpPointFinder({ diagonalMovement: PF.DiagonalMovement.OnlyWhenNoObstacles })
  const centreOf = ({ x, y }: { x: number; y: number }) => ({ x: (x + 0.5) * TILE, y: (y + 0.5) * TILE })
  const chosen = scenarios.filter((_, i) => i % step === 0)
  const [allOurs, allTheirs]: number[][] = [[], []]
  for (let round = 0; round < (step > 1 ? 3 : 41); round++) {
    let [ours, theirs] = [0, 0]
    for (const { from, to, length } of chosen) {
      const paths: { x: number; y: number }[][] = []
      ours += time(() => paths.push(findPath(world, map, centreOf(from), centreOf(to)) ?? []))
      if (Math.abs(lengthOf(paths[0]) / TILE - length) > 1e-3) throw new Error(`${name}: a path is not ${length} long`)
    }
    for (const { from, to } of chosen) {
      const own = new PF.Grid(grid)
      theirs += time(() => finder.findPath(from.x, from.y, to.x, to.y, own))
    }
    allOurs.push(ours / chosen.length)
    allTheirs.push(theirs / chosen.length)
  }
  const work = `findPath on ${chosen.length} scenarios of ${name}`
  return [ratioRow(work, "pathfinding's jump points", median(allOurs), median(allTheirs), 2)]
}

async function shutRoomRow(): Promise<Row> {
  const isWall = (x: number, y: number): boolean => Math.max(Math.abs(x - 60.5), Math.abs(y - 60.5)) === 10.5
  const { world, map } = await worldOf([[0]], 0, undefined, { generate: { Walls: (x, y) => Number(isWall(x, y)) } })
  const search = (): void => {
    if (findPath(world, map, { x: 8, y: 8 }, { x: 968, y: 968 }, { size: 10 })) throw new Error('the room is open')
  }
  const [ms] = interleave([search], 40)
  return { work: 'findPath to a goal in a shut room of 20 × 20', ours: duration(ms), value: ms, unit: ' ms' }
}

async function slideRows(count: number, side: number, atLeast?: number): Promise<Row[]> {
  const grid = scattered(side, 0.2)
  const { world, map, position } = await worldOf(grid, count)
  await RAPIER.init()
  const physics = new RAPIER.World({ x: 0, y: 0 })
  physics.lengthUnit = TILE
  for (const [row, cells] of grid.entries())
    for (const [column, wall] of cells.entries())
      if (wall)
        physics.createCollider(
          RAPIER.ColliderDesc.cuboid(8, 8).setTranslation((column + 0.5) * TILE, (row + 0.5) * TILE),
        )
  const controller = physics.createCharacterController(0.01)
  // With no slope too steep and none to slide down, it slides along every wall, as a top-down game wants.
  controller.setMaxSlopeClimbAngle(Math.PI)
  controller.setMinSlopeSlideAngle(0)
  physics.step()
  const bodies = Array.from({ length: count }, () => {
    let [column, row] = [0, 0]
    do [column, row] = [random(), random()].map((share) => Math.floor(share * side))
    while (grid[row][column])
    const [eid, x, y] = [addEntity(world), (column + 0.5) * TILE, (row + 0.5) * TILE]
    position.x[eid] = x
    position.y[eid] = y
    // They are made after the step, so the peer's bodies do not meet each other either.
    const collider = physics.createCollider(RAPIER.ColliderDesc.cuboid(5, 5).setTranslation(x, y).setSensor(true))
    const angle = random() * 7
    return { eid, collider, at: { x, y }, move: { x: Math.cos(angle) * 3, y: Math.sin(angle) * 3 } }
  })
  const options = { size: 10 }
  const ours = (): void => {
    for (let i = 0; i < count; i++) moveAndSlide(world, map, bodies[i].eid, bodies[i].move, options)
  }
  const row = race({
    ...{
      work: `moveAndSlide for ${count.toLocaleString('en')} bodies`,
      peer: "Rapier 2D's character controller",
      atLeast,
      ours,
    },
    theirs() {
      for (const { collider, at, move } of bodies) {
        controller.computeColliderMovement(collider, move, RAPIER.QueryFilterFlags.EXCLUDE_SENSORS)
        const moved = controller.computedMovement()
        at.x += moved.x
        at.y += moved.y
        collider.setTranslation(at)
      }
    },
    check() {
      const agreed = bodies.filter(
        ({ eid, at }) => Math.hypot(position.x[eid] - at.x, position.y[eid] - at.y) < TILE,
      ).length
      if (agreed < count * 0.6) throw new Error(`only ${agreed} of ${count} bodies end within a cell of the peer's`)
    },
  })
  setTile(world, map, 'Walls', 0, 0, 0)
  for (let i = 0; i < 200; i++) ours()
  const garbage = Math.round(garbageOf(ours, 60) / count)
  return atLeast
    ? [row, { work: 'Garbage of a moveAndSlide', ours: `${garbage} B`, value: garbage, unit: ' B', atMost: 0 }]
    : [row]
}

async function tilesAtRows(): Promise<Row[]> {
  const samples = process.env.NEARLANDS_SAMPLES
  if (!samples) return []
  const map = await readLdtk(`${samples}/ldtk/Typical_TopDown_example.ldtk`, { read: readFile })
  const points = Array.from({ length: 500 }, (_, i) => {
    const { x, y, width, height } = map.maps[i % map.maps.length]
    return { x: x + random() * width, y: y + random() * height }
  })
  let hits = 0
  const ask = (): void => {
    for (const point of points) hits += tilesAt(map, point).length
  }
  const ms = interleave([ask], 40)[0] / points.length
  if (hits === 0) throw new Error('tilesAt found nothing')
  return [{ work: 'tilesAt at a point of the LDtk sample', ours: duration(ms), value: ms * 1000, unit: ' µs' }]
}

export async function run(): Promise<Row[]> {
  return [
    ...(await tilesAtRows()),
    ...(await slideRows(1000, 128, 5)),
    ...(await slideRows(10_000, 405)),
    ...(await scenarioRow('arena', 1)),
    ...(await scenarioRow('maze512-32-9', 80)),
    await shutRoomRow(),
    await pathRow('findPath across 512², a fifth of it walls', scattered(512, 0.2), 5),
    await pathRow('findPath across 512², all open', scattered(512, 0), 5),
    await pathRow('findPath across a maze of 512²', maze(512), 5),
    await pathRow('The first search of that maze', maze(512), undefined, true),
    await pathRow('findPath across a maze of 1,620²', maze(1620)),
  ]
}
