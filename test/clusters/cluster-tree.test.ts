import fc from 'fast-check'
import { ClusterTree, IdList } from 'nearlands'
import { expect, test } from 'vitest'
import { boxAround, listOf, look, slotsOf, sorted } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'

const PATTERNS = {
  scattered: (_i, _n, r) => [r.between(-100, 100), r.between(-100, 100), r.between(0, 10)],
  identical: () => [1, 2, 3],
  sorted: (i) => [i / 20, 0, 0],
  organPipe: (i, n) => [Math.min(i, n - i) / 10, 0, 0],
  grid: (i) => [(i % 64) * 2, (i >> 6) * 2, 0],
  twoValues: (i) => [(i % 2) * 30, 0, 0],
}
const make = (pattern, count, random) =>
  Array.from({ length: count }, (_, i) => boxAround(...PATTERNS[pattern](i, count, random), 0.5))
const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i)

function checkInvariants({ order, slots, nodes }, boxes, { leafSize, branching }) {
  const { levelStarts, childStart, childEnd, slotStart, slotEnd, occlusionLevel } = nodes
  const kept = order.length
  expect(Array.from(order, (instance) => slots[instance])).toEqual(range(0, kept))
  expect(slots.filter((slot) => slot >= 0)).toHaveLength(kept)
  const most = Math.ceil(kept / leafSize) < branching ? Math.max(1, Math.floor(kept / branching)) : leafSize
  const widths = []
  for (let level = 0; level + 1 < levelStarts.length; level++) {
    const row = range(levelStarts[level], levelStarts[level + 1])
    widths.push(row.length)
    expect([0, ...row.map((node) => slotEnd[node])]).toEqual([...row.map((node) => slotStart[node]), kept])
    const wrong = row.filter((node) => {
      const inside = range(slotStart[node], slotEnd[node]).map((slot) => boxes[order[slot]])
      const tight = range(0, 6).every(
        (i) => nodes.boxes[node * 6 + i] === Math[i < 3 ? 'min' : 'max'](...inside.map((box) => box[i])),
      )
      if (childEnd[node] === childStart[node]) return !tight || inside.length > most
      const covers = slotStart[childStart[node]] === slotStart[node] && slotEnd[childEnd[node] - 1] === slotEnd[node]
      return !tight || !covers || childEnd[node] - childStart[node] > branching
    })
    expect(wrong).toEqual([])
  }
  expect(occlusionLevel).toBe(kept < 1536 ? -1 : widths.findLastIndex((width) => width <= 16))
  if (kept >= 1536) expect(widths[occlusionLevel]).toBeGreaterThanOrEqual(6)
}

test.each(Object.keys(PATTERNS))('holds its invariants, and culls as brute force does: %s', (pattern) => {
  const options = fc.record({
    leafSize: fc.constantFrom(1, 5, 16, 2000),
    branching: fc.constantFrom(2, 3, 8, 16, 64),
    density: fc.constantFrom(0, 0.6, 1, 1),
  })
  const check = (seed, count, option) => {
    const random = seeded(seed)
    const boxes = make(pattern, count, random)
    const tree = new ClusterTree(new Float64Array(boxes.flat()), option)
    checkInvariants(tree, boxes, option)
    for (let i = 0; i < 3; i++) {
      const view = look([random.between(-90, 90), random.between(-90, 90), 30], [random() * 20, 0, 0], { far: 150 })
      const expected = sorted(tree.order).filter((instance) => view.sees(boxes[instance]))
      expect(sorted(tree.cull(view.viewpoint, new IdList()))).toEqual(expected)
      const ranges = tree.cullRanges(view.viewpoint, new IdList())
      expect(listOf(ranges).every((slot, k, all) => k === 0 || slot > all[k - 1])).toBe(true)
      const drawn = new Set(slotsOf(ranges))
      expect(expected.filter((instance) => !drawn.has(tree.slots[instance]))).toEqual([])
    }
  }
  fc.assert(fc.property(fc.nat(), fc.constantFrom(0, 1, 2, 17, 255, 1535, 1536, 3001), options, check), {
    seed: 1,
    numRuns: 25,
  })
})

test('every split is at the median of the longest axis', () => {
  const random = seeded(4)
  const boxes = Array.from({ length: 5001 }, () => boxAround(random.int(300), random.int(1000), random.int(50), 1))
  const { order } = new ClusterTree(new Float32Array(boxes.flat()))
  const isSplit = (instances) => {
    if (instances.length <= 16) return true
    const along = (part, axis) => part.map((instance) => boxes[instance][axis])
    const spans = [0, 1, 2].map((axis) => Math.max(...along(instances, axis)) - Math.min(...along(instances, axis)))
    const axis = spans.indexOf(Math.max(...spans))
    const halves = [instances.slice(0, instances.length >> 1), instances.slice(instances.length >> 1)]
    return Math.max(...along(halves[0], axis)) <= Math.min(...along(halves[1], axis)) && halves.every(isSplit)
  }
  expect(isSplit([...order])).toBe(true)
})

test('raising the density only adds instances, and the seed picks others', () => {
  const boxes = new Float32Array(make('grid', 10_000, seeded(1)).flat())
  const [few, more, others] = [
    [0.2, 0],
    [0.5, 0],
    [0.2, 1],
  ].map(([density, seed]) => new ClusterTree(boxes, { density, seed }))
  expect(few.order.length / 10_000).toBeCloseTo(0.2, 1)
  expect(few.order.every((instance) => more.slots[instance] >= 0)).toBe(true)
  expect(few.order.filter((instance) => others.slots[instance] >= 0).length / few.order.length).toBeCloseTo(0.2, 1)
})

test('bad boxes throw with their index', () => {
  expect(() => new ClusterTree([0, 0, 0, 1, 1, 1, 0, 0, NaN, 1, 1, 1])).toThrow(/instance 1/)
  expect(() => new ClusterTree(new Float32Array(14))).toThrow(/instance 2 has 2 of its 6/)
  expect(() => new ClusterTree([], { density: 2 })).toThrow(/density/)
})
