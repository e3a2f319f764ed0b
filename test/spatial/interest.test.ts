// The kernel's differences, added up, against distances worked out from nothing.
import { expect, test } from 'vitest'
import { createArea, markChanged, slotsNear, takeChanged } from '../../src/kernels/interest/areas.ts'
import { ALL_CELLS, crossCells } from '../../src/kernels/interest/cells.ts'
import { idOfCrossing, levelAfter, levelBefore } from '../../src/kernels/interest/crossings.ts'
import * as I from '../../src/kernels/interest/interest.ts'
import { createMoverGrid, setMember } from '../../src/kernels/interest/mover-grid.ts'
import { crossMovers, idOfReached, levelOfReached } from '../../src/kernels/interest/mover-search.ts'
import { BOX, createShape, EXTENT, FORM, HALF, MARGIN, NO_FORM, SPHERE } from '../../src/kernels/interest/shape.ts'
import { IdList } from '../../src/util/id-list.ts'
import { seeded } from '../support/random.ts'

function levelByHand(shape, box) {
  if (shape[FORM] === NO_FORM) return 0
  const gaps = [0, 1, 2].map((axis) => Math.max(box[axis] - shape[axis], shape[axis] - box[axis + 3], 0))
  const away = shape[FORM] === SPHERE ? Math.hypot(...gaps) : Math.max(...gaps)
  return +(away <= shape[EXTENT]) + +(away <= shape[EXTENT] + shape[MARGIN])
}

function reshape(shape, random, far = 0) {
  shape.set([far + random.between(-150, 150), random.between(-150, 150), 0])
  shape[FORM] = random.pick([SPHERE, SPHERE, BOX])
  shape[MARGIN] = random.pick([0, 6])
  shape.fill((shape[EXTENT] = random.pick([8, 40, 60, 200])), HALF, HALF + 3)
}

test.each([0, 1, 2, 3, 4, 5])('areas that creep, run and jump know of every box: seed %i', (seed) => {
  const random = seeded(seed)
  const far = seed % 3 === 2 ? 1e9 : 0
  const interest = I.createInterest(seed & 1 ? 'octree' : 'quadtree', 'z')
  const found = new IdList()
  const still = new Map()
  const areas = Array.from({ length: seed < 2 ? 3 : 14 }, () => createArea({ levels: new Map(), speed: 0.5 }))
  const newBox = () => {
    const [x, y, half] = [far + random.between(-200, 200), random.between(-200, 200), random() ** 8 * 40]
    return Float64Array.of(x - half, y - half, -half, x + half, y + half, half)
  }
  const forget = (id) => [still, ...areas.map(({ levels }) => levels)].map((map) => map.delete(id))
  const putStill = (id) => {
    forget(id)
    still.set(id, newBox())
    for (const slot of I.placeStill(interest, id, still.get(id))) {
      const { levels, applied } = interest.areas.bySlot[slot]
      levels.set(id, levelByHand(applied, still.get(id)))
    }
  }
  for (let id = 0; id < 600; id++) putStill(id)
  let listed = 0
  for (let step = 0; step < 150; step++) {
    for (const area of areas) {
      const roll = step === 0 ? 0 : random()
      if (roll < 0.01) reshape(area.shape, random, far)
      else if (roll < 0.012) area.shape[FORM] = NO_FORM
      else if (roll < 0.05) area.speed = random.pick([0.01, 0.5, -0.5, 9])
      else if (roll < 0.9) area.shape[step & 16 ? 0 : 1] += area.speed * (seed === 3 ? 0.01 : 1)
      else continue
      markChanged(interest.areas, area)
    }
    const id = random.int(600)
    if (random() < 0.2) putStill(id)
    else if (random() < 0.1) I.removeStill(interest, id, forget(id))
    if (step % 3 === 1) continue
    for (let area = takeChanged(interest.areas); area; area = takeChanged(interest.areas)) {
      for (const crossing of I.moveArea(interest, area, area.shape, found).ids.subarray(0, found.count)) {
        expect(levelBefore(crossing)).toBe(area.levels.get(idOfCrossing(crossing)) ?? 0)
        area.levels.set(idOfCrossing(crossing), levelAfter(crossing))
      }
      listed += +(area.neighbours.skin > 0 && area.neighbours.path > 0)
    }
    for (const { shape, levels } of areas) {
      const wrong = [...still].filter(([id, box]) => (levels.get(id) ?? 0) !== levelByHand(shape, box))
      expect(wrong, `step ${step}`).toEqual([])
    }
  }
  // The short cut was taken.
  expect(listed).toBeGreaterThan(10)
  for (const area of areas) markChanged(interest.areas, Object.assign(area, { shape: createShape() }))
  for (const area of areas) I.moveArea(interest, area, area.shape, found)
  expect(slotsNear(interest.areas, newBox(), 0)).toEqual([])
})

test.each([
  { count: 10, spread: 200, far: 0 },
  { count: 900, spread: 200, far: 0 },
  { count: 900, spread: 200, far: 1e9 },
  { count: 900, spread: 5000, far: 0 },
  { count: 300, spread: 0, far: 0 },
])('the grid of movers tells each shape of all that has crossed it: %o', ({ count, spread, far }) => {
  const random = seeded(count + spread)
  const grid = createMoverGrid(1)
  grid.boxes = new Float64Array(count * 6)
  const boxOf = (id) => grid.boxes.subarray(id * 6, id * 6 + 6)
  const members = new Set()
  const eyes = Array.from({ length: 6 }, () => ({ shape: createShape(), reached: new IdList(), levels: new Map() }))
  let crossings = 0
  for (let step = 0; step < 60; step++) {
    for (let id = 0; id < count; id++) {
      if (step > 0 && random() > 0.2) continue
      // A few are far larger than the rest.
      const half = random() ** 30 * 500
      const [x, y] = [far + random.between(-spread, spread), random.between(-spread, spread)]
      boxOf(id).set([x - half, y - half, -half, x + half, y + half, half])
      if (random() < 0.9) members.add(id)
      else members.delete(id)
      setMember(grid, id, members.has(id))
    }
    grid.version++
    for (const { shape, reached, levels } of eyes) {
      if (step % 7 === 0) reshape(shape, random, far)
      const crossed = crossMovers(grid, shape, reached, new IdList())
      const expected = new Map([...members].map((id) => [id, levelByHand(shape, boxOf(id))]).filter(([, at]) => at))
      const changed = [...new Set([...levels.keys(), ...expected.keys()])].filter(
        (id) => levels.get(id) !== expected.get(id),
      )
      expect(new Set(crossed.ids.subarray(0, crossed.count))).toEqual(new Set(changed))
      levels.clear()
      for (const one of reached.ids.subarray(0, reached.count)) levels.set(idOfReached(one), levelOfReached(one))
      expect(levels).toEqual(expected)
      crossings += changed.length
    }
  }
  expect(crossings).toBeGreaterThan(10)
})

test('the cells of a grid cross as their boxes do', () => {
  const random = seeded(7)
  const grid = { across: 1, originU: 3, originV: -5, size: 25, height: 0, limits: ALL_CELLS, mostOut: 1e9 }
  const levels = new Map()
  let from = createShape()
  for (let step = 0; step < 200; step++) {
    const to = from.slice()
    if (step % 10 === 0) reshape(to, random)
    else to[0] += random.between(-20, 20)
    crossCells(grid, from, to, { cross: (column, row, _, after) => levels.set(`${column},${row}`, after) })
    const wrong = Array.from({ length: 3600 }, (_, i) => [(i % 60) - 30, Math.floor(i / 60) - 30]).filter(([c, r]) => {
      const box = [3 + c * 25, r * 25 - 5, 0, 28 + c * 25, r * 25 + 20, 0]
      return (levels.get(`${c},${r}`) ?? 0) !== levelByHand(to, box)
    })
    expect(wrong).toEqual([])
    from = to
  }
})
