import { expect, test } from 'vitest'
import {
  addObjects,
  destroyObject,
  findPath,
  isBlocked,
  moveAndSlide,
  raycastTiles,
  setTile,
  tilesAt,
} from '../../src/index.ts'
import { samplePath, testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'
import { readScenarios } from '../support/scenarios.ts'
import { gameOn, mapOf } from '../support/tiles.ts'

const GRIDS = {
  orthogonal: {},
  isometric: { orientation: 'isometric', tilewidth: 32 },
  staggered: { orientation: 'staggered', tilewidth: 32, staggeraxis: 'y', staggerindex: 'odd' },
  hexagonal: { orientation: 'hexagonal', staggeraxis: 'x', staggerindex: 'even', hexsidelength: 8 },
}

async function rubble(seed, grid, Store) {
  const random = seeded(seed)
  const Walls = () => +(random() < 0.08)
  const Things = () => (random() < 0.1 ? (2 + Math.floor(random() * 5)) | (Math.floor(random() * 8) << 29) : 0)
  const rocks = Array.from({ length: 8 }, (_, id) => ({
    ...{
      id: id + 1,
      type: 'rock',
      x: random() * 300,
      y: random() * 300,
      width: 30,
      height: 9,
      rotation: random() * 90,
      ellipse: id % 2,
    },
  }))
  const game = await gameOn(
    mapOf(24, { Walls, Things, rocks }, GRIDS[grid]),
    { walls: ['Walls'], blockers: ['rock'] },
    Store,
  )
  /** By `tilesAt` on the file, which shares no code with the sweep but the tiles' matrices. */
  const overlaps = ({ x, y }, size) =>
    tilesAt(game.file, { x: x - size / 2, y: y - size / 2, width: size, height: size }).some(
      ({ layer, shapes }) => layer === 'Walls' || shapes.length > 0,
    )
  const between = (from, to, share) => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share })
  const isFree = (from, to, size) => {
    const steps = Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) * 2) + 1
    return Array.from({ length: steps + 1 }).every((_, i) => !overlaps(between(from, to, i / steps), size))
  }
  return { ...game, random, overlaps, isFree }
}

test.each(Object.keys(GRIDS))(
  '%s: a box never ends in anything, stops only for something, and never tunnels',
  async (grid) => {
    let [hits, passes] = [0, 0]
    for (const [seed, Store] of [
      [1, Float64Array],
      [2, Float32Array],
    ]) {
      const { world, map, file, random, overlaps, isFree, bodyAt, at } = await rubble(seed, grid, Store)
      for (let i = 0; i < 60; i++) {
        const size = 1 + random() * 16
        const body = bodyAt(random() * file.width, random() * file.height)
        for (let step = 0, angle = 0; step < 12 && (step > 0 || !overlaps(at(body), size)); step++) {
          if (step % 4 === 0) angle = random() * 7
          const [from, length] = [at(body), step === 11 ? 300 : random() * 12]
          const move = { x: Math.cos(angle) * length, y: Math.sin(angle) * length }
          const normal = moveAndSlide(world, map, body, move, { size })
          const goal = { x: from.x + move.x, y: from.y + move.y }
          expect(overlaps(at(body), size - 0.01)).toBe(false)
          expect(Math.hypot(at(body).x - from.x, at(body).y - from.y)).toBeLessThan(length + 1e-3)
          if (normal) {
            hits++
            expect(isFree(from, goal, size + 0.6)).toBe(false)
            expect(normal.x * move.x + normal.y * move.y).toBeLessThan(0)
          } else {
            passes++
            expect(isFree(from, goal, size - 0.01)).toBe(true)
            expect(Math.hypot(at(body).x - goal.x, at(body).y - goal.y)).toBeLessThan(1e-3)
          }
        }
      }
    }
    expect(Math.min(hits, passes)).toBeGreaterThan(100)
  },
)

test.each([Float64Array, Float32Array])('no seam catches, on a floor or a slope, far out (%o)', async (Store) => {
  const generate = {
    Walls: (_, y) => +(y === 9000),
    Things: (x, y) => (x + y === 5000 ? 3 : x + y > 5000 && y < 8000 ? 2 : 0),
  }
  const { world, map, bodyAt, at } = await gameOn(
    mapOf(1, { Walls: () => 0, Things: () => 0 }),
    { walls: ['Walls'], generate },
    Store,
  )
  const body = bodyAt(0, 9000 * 16 - 6)
  for (let i = 0; i < 400; i++)
    expect(moveAndSlide(world, map, body, { x: 1.25, y: 1.7 }, { size: 10 })).toEqual({ x: 0, y: -1 })
  expect(at(body).x).toBeCloseTo(500, 2)
  expect(at(body).y).toBe(9000 * 16 - 5)
  const climber = bodyAt(40_003, 40_003)
  for (let i = 0; i < 400; i++) moveAndSlide(world, map, climber, { x: 2.6, y: 0 }, { size: 10 })
  expect(Math.abs(at(climber).x - 40_003 - 520)).toBeLessThan(1)
  expect(Math.abs(at(climber).y - 40_003 + 520)).toBeLessThan(1)
})

test('a box fits a corridor of its own width, leaves a wall that was built on it, and is stopped by what the game adds', async () => {
  const { world, map, bodyAt, at } = await gameOn(mapOf(9, { Walls: (_, y) => +(y === 0 || y === 2) }), {
    walls: ['Walls'],
    blockers: ['crate'],
  })
  const body = bodyAt(8, 24)
  const push = () => moveAndSlide(world, map, body, { x: 50, y: 0 }, { size: 16 })
  setTile(world, map, 'Walls', 0, 1, 1)
  addObjects(
    world,
    [0, 50].map((z, key) => ({ key, kind: 'crate', x: 100 - z, y: 24, z, size: [8, 8] })),
  )
  expect([push(), push(), at(body)]).toEqual([undefined, { x: -1, y: 0 }, { x: 88, y: 24 }])
  expect(findPath(world, map, at(body), { x: 136, y: 24 }, { size: 16 })).toBeUndefined()
  destroyObject(world, 0)
  expect(findPath(world, map, at(body), { x: 136, y: 24 }, { size: 16 })).toEqual([at(body), { x: 136, y: 24 }])
  expect(push()).toBeUndefined()
  expect(() => moveAndSlide(world, map, body, { x: NaN, y: 0 })).toThrow(/the move must be/)
  expect(() => moveAndSlide(world, map, body, { x: 1, y: 0 }, { size: -1 })).toThrow(/size must be/)
})

const STEPS = [
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, -1],
  [1, 1],
  [1, -1],
  [-1, 1],
  [-1, -1],
]
const lengthOf = (points) =>
  points.slice(1).reduce((sum, { x, y }, i) => sum + Math.hypot(x - points[i].x, y - points[i].y), 0)

function dijkstra(side, start, centreOf, canStep, cost = () => 1) {
  const best = new Map([[`${start}`, 0]])
  for (const open = [start]; open.length > 0; ) {
    const [x, y] = open.sort((a, b) => best.get(`${b}`) - best.get(`${a}`)).pop()
    for (const [dx, dy] of STEPS) {
      const next = [x + dx, y + dy]
      if (Math.min(...next) < 0 || Math.max(...next) >= side || !canStep([x, y], next)) continue
      if (
        dx &&
        dy &&
        ![
          [x + dx, y],
          [x, y + dy],
        ].every((by) => canStep([x, y], by) && canStep(by, next))
      )
        continue
      const length = best.get(`${[x, y]}`) + lengthOf([centreOf([x, y]), centreOf(next)]) * cost(...next)
      if (length < (best.get(`${next}`) ?? Infinity) - 1e-9) best.set(`${open[open.push(next) - 1]}`, length)
    }
  }
  return best
}

test.each([
  ['orthogonal', 0],
  ['orthogonal', 11],
  ['orthogonal', 16],
  ['isometric', 0],
  ['isometric', 12],
])("%s, a box of %i: paths are as short as Dijkstra's, and free", async (grid, size) => {
  const { world, map, random, overlaps, isFree, bodyAt, place } = await rubble(size + 7, grid, Float64Array)
  const centreOf = ([x, y]) =>
    grid === 'isometric' ? { x: (24 + x - y) * 16, y: (x + y + 1) * 8 } : { x: x * 16 + 8, y: y * 16 + 8 }
  const body = bodyAt(0, 0)
  const canStep = (a, b) => {
    const [from, to] = [centreOf(a), centreOf(b)]
    return !moveAndSlide(world, map, place(body, from.x, from.y), { x: to.x - from.x, y: to.y - from.y }, { size })
  }
  const freeCell = () => {
    const cell = [random(), random()].map((share) => Math.floor(share * 24))
    return overlaps(centreOf(cell), size + 0.01) ? freeCell() : cell
  }
  let found = 0
  for (let i = 0; i < 6; i++) {
    const start = freeCell()
    const best = dijkstra(24, start, centreOf, canStep)
    for (let k = 0; k < 8; k++) {
      const goal = freeCell()
      const path = findPath(world, map, centreOf(start), centreOf(goal), { size })
      // Where the cells' centres have no way, there may be one through a gap among the shapes.
      if (best.has(`${goal}`)) expect(lengthOf(path)).toBeLessThan(best.get(`${goal}`) + 1e-4)
      if (!path) continue
      found++
      const off = { x: centreOf(goal).x + random() * 4 - 2, y: centreOf(goal).y + random() * 4 - 2 }
      const other = (!overlaps(off, size) && findPath(world, map, off, centreOf(start), { size })) || path
      for (const points of size ? [path, other] : [])
        expect(points.slice(1).every((point, j) => isFree(points[j], point, size - 0.01))).toBe(true)
    }
  }
  expect(found).toBeGreaterThan(3)
})

test('a path heeds costs, changes and its limit, on ground that no detector has reached', async () => {
  const cost = (x, y) => 1 + (((x * 7) ^ (y * 13)) % 5)
  const { world, map } = await gameOn(mapOf(20, { Walls: () => 0 }), { walls: ['Walls'] })
  const centreOf = ([x, y]) => ({ x: x * 16 + 8, y: y * 16 + 8 })
  const path = findPath(world, map, centreOf([0, 0]), centreOf([19, 12]), { cost })
  let paid = 0
  for (let i = 1; i < path.length; i++) {
    const [from, to] = [path[i - 1], path[i]].map(({ x, y }) => [(x - 8) / 16, (y - 8) / 16])
    const step = to.map((end, axis) => Math.sign(end - from[axis]))
    for (const at = from; `${at}` !== `${to}`; )
      paid += Math.hypot(...step) * 16 * cost((at[0] += step[0]), (at[1] += step[1]))
  }
  expect(paid).toBeCloseTo(dijkstra(20, [0, 0], centreOf, () => true, cost).get('19,12'), 4)
  for (let y = 0; y < 20; y++) setTile(world, map, 'Walls', 16, y, 1)
  expect(findPath(world, map, centreOf([0, 0]), centreOf([19, 12]))).toBeUndefined()

  const endless = await gameOn(mapOf(1, { Walls: () => 0 }), {
    walls: ['Walls'],
    generate: { Walls: (x, y) => +(x === 5000 && y !== 60) },
  })
  const across = (limit) => findPath(endless.world, endless.map, centreOf([4990, 0]), centreOf([5010, 0]), { limit })
  expect([across(100), Math.max(...across().map(({ y }) => y))]).toEqual([undefined, 60 * 16 + 8])
})

const middleOf = (column, row) => ({ x: column * 16 + 8, y: row * 16 + 8 })

for (const name of ['arena', 'maze512-32-9']) {
  testWithSamples(`every path in ${name} has the published length`, async () => {
    const { grid, scenarios } = readScenarios(samplePath(`paths/${name}.map`))
    const { world, map } = await gameOn(mapOf(grid.length, { Walls: (x, y) => grid[y][x] }), { walls: ['Walls'] })
    const wrong = scenarios.filter(({ from, to, length }) => {
      const path = findPath(world, map, middleOf(from.x, from.y), middleOf(to.x, to.y))
      return !(Math.abs(lengthOf(path ?? []) / 16 - length) < 1e-3)
    })
    expect([scenarios.length > 100, wrong]).toEqual([true, []])
  })
}

test.each(Object.keys(GRIDS))('%s: isBlocked and raycastTiles agree with brute force', async (grid) => {
  const { world, map, random, overlaps } = await rubble(5, grid, Float64Array)
  let hits = 0
  for (let i = 0; i < 300; i++) {
    const [from, size, angle] = [
      { x: 60 + random() * 240, y: 40 + random() * 120 },
      random.pick([1, 5, 21]),
      random() * 7,
    ]
    expect(isBlocked(world, map, from, { size })).toBe(overlaps(from, size))
    if (overlaps(from, size)) continue
    const along = (distance) => ({ x: from.x + Math.cos(angle) * distance, y: from.y + Math.sin(angle) * distance })
    const hit = raycastTiles(
      world,
      map,
      from,
      { x: Math.cos(angle) * 3, y: Math.sin(angle) * 3 },
      { size, maxDistance: 50 },
    )
    for (let distance = 0; distance < (hit?.distance ?? 50); distance += 0.5)
      expect(overlaps(along(distance), size - 0.01)).toBe(false)
    if (!hit) continue
    hits++
    const around = {
      x: hit.point.x - size / 2 - 0.01,
      y: hit.point.y - size / 2 - 0.01,
      width: size + 0.02,
      height: size + 0.02,
    }
    const met = tilesAt(world, around).some(({ key, column, row }) =>
      hit.key ? key === hit.key : column === hit.column && row === hit.row,
    )
    expect([overlaps(along(hit.distance), size + 0.02), met]).toEqual([true, true])
  }
  expect(hits).toBeGreaterThan(30)
})

test('a shut room is found out at the cost of its size, and `nearest` leads to its wall', async () => {
  let asked = 0
  const Walls = (x, y) => +(++asked > 0 && Math.max(Math.abs(x - 60), Math.abs(y - 60)) === 10)
  const { world, map } = await gameOn(mapOf(1, { Walls: () => 0 }), { walls: ['Walls'], generate: { Walls } })
  expect(findPath(world, map, middleOf(0, 0), middleOf(67, 60))).toBeUndefined()
  expect(asked).toBeLessThan(100_000)
  expect(findPath(world, map, middleOf(0, 0), middleOf(67, 60), { nearest: true }).at(-1)).toEqual(middleOf(71, 60))
})

test('a wide body takes a door of two cells, an extent blocks, and a cost cuts no corner and may search too', async () => {
  const generate = { Walls: (x, y) => +(x === 5 && y !== 3 && y !== 4) }
  const options = { walls: ['Walls'], generate, extent: [0, 0, 0, 192, 192, 0] }
  const { world, map, bodyAt, at } = await gameOn(mapOf(1, { Walls: () => 0 }), options)
  const across = (more) => findPath(world, map, middleOf(2, 9), middleOf(9, 9), more)
  expect([20, 32, 33].map((size) => across({ size }) !== undefined)).toEqual([true, true, false])
  const body = bodyAt(150, 150)
  moveAndSlide(world, map, body, { x: 500, y: 500 }, { size: 10 })
  expect(at(body)).toEqual({ x: expect.closeTo(187), y: expect.closeTo(187) })
  expect(across({ cost: (x, y) => (x + y === 15 ? Infinity : 1) })).toBeUndefined()
  expect(lengthOf(across({ cost: () => (across({}) ? 1 : 2) }))).toBeCloseTo(lengthOf(across({})), -1)
})

test('a body leaves a thick wall, and slides past the seams of one that is made of shapes', async () => {
  const layers = { Walls: (x, y) => +(x > 2 && x < 8 && y < 5), Things: (_, y) => (y === 9 ? 2 : 0) }
  const { world, map, bodyAt, at } = await gameOn(mapOf(12, layers), { walls: ['Walls'] }, Float32Array)
  const [inside, beside] = [bodyAt(88, 40), bodyAt(10, 139.3)]
  for (let i = 0; i < 100; i++) {
    moveAndSlide(world, map, inside, { x: 1, y: 0 }, { size: 10 })
    moveAndSlide(world, map, beside, { x: 1.5, y: 1 }, { size: 10 })
  }
  expect([at(inside).x, at(beside).x]).toEqual([188, expect.closeTo(160, 1)])
})
