import fc from 'fast-check'
import { IdList, SpatialTree, Viewpoint } from 'nearlands'
import { expect, test } from 'vitest'
import { boxAround, gapTo, look, sorted, touches } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'

const SCENES = {
  scattered: (r) => boxAround(r.between(-500, 500), r.between(-500, 500), r.between(-500, 500), r() ** 4 * 80),
  identical: () => [3, 3, 3, 4, 4, 4],
  huge: (r) => boxAround(r.between(-500, 500), r.between(-500, 500), 0, r() < 0.3 ? 10 ** r.between(3, 300) : 1),
  far: (r) => boxAround(1e9 + r.between(0, 50), -1e9 + r.between(0, 50), 1e9 + r.between(0, 50), r() * 0.01),
  onSplitLines: (r) => boxAround(r.int(9) * 16 - 64, r.int(9) * 16 - 64, r.int(3) * 16, r.int(3) * 8),
  everyScale: (r) => boxAround((r() - 0.5) * 10 ** r.int(40), (r() - 0.5) * 10 ** r.int(40), 0, r()),
}
const nodesOf = (tree) => {
  const nodes = []
  tree.forEachNode((node) => nodes.push(node))
  return nodes
}

function compare(tree, boxes, makeBox, random, up) {
  const hits = new IdList()
  const where = (keep) => sorted([...boxes.keys()].filter((id) => keep(boxes.get(id))))
  const [a, b] = [makeBox(random), makeBox(random)]
  const box = a.map((value, i) => (i < 3 ? Math.min(value, b[i]) : Math.max(value, b[i])))
  expect(sorted(tree.queryBox(box, hits))).toEqual(where((other) => touches(other, box)))
  const [x, y, z] = a
  if (Math.max(...a.map(Math.abs)) > 1e12) return
  const radius = random.between(0, 1) * Math.min(gapTo(b, [x, y, z]), 1e12)
  expect(sorted(tree.querySphere({ x, y, z }, radius, hits))).toEqual(
    where((other) => gapTo(other, [x, y, z]) <= radius),
  )
  const view = look([x + 20.3, y - 31.7, z + 11.1], [x, y, z], {
    up,
    far: 700,
    zoom: random() < 0.3 ? 91.3 : undefined,
  })
  expect(sorted(tree.queryView(view.viewpoint, hits))).toEqual(where(view.sees))
  expect(nodesOf(tree).reduce((sum, node) => sum + node.count, 0)).toBe(boxes.size)
}

test.each(Object.keys(SCENES))('queries equal brute force through edits, emptying and refilling: %s', (scene) => {
  const options = fc.record({
    type: fc.constantFrom('quadtree', 'octree'),
    up: fc.constantFrom('y', 'z'),
    leafSize: fc.constantFrom(1, 4, 64),
  })
  const check = (seed, option) => {
    const random = seeded(seed)
    const tree = new SpatialTree(option)
    const boxes = new Map()
    for (let round = 0; round < 3; round++) {
      for (let step = 1; step <= 600; step++) {
        const id = random.int(400)
        const shift = random.between(-2, 2)
        const box = boxes.has(id) && random() < 0.5 ? boxes.get(id).map((v) => v + shift) : SCENES[scene](random)
        expect(tree.has(id)).toBe(boxes.has(id))
        if (random() < 0.2) expect(tree.remove(id)).toBe(boxes.delete(id))
        else {
          tree[boxes.has(id) ? 'move' : 'insert'](id, box)
          boxes.set(id, box)
        }
        if (step % 100 === 0) compare(tree, boxes, SCENES[scene], random, option.up)
      }
      if (round === 0) tree.clear()
      else for (const id of boxes.keys()) tree.remove(id)
      boxes.clear()
      expect([tree.size, nodesOf(tree)]).toEqual([0, []])
    }
  }
  fc.assert(fc.property(fc.nat(), options, check), { seed: 1, numRuns: 10 })
})

test.each(Object.keys(SCENES))('a tree filled in bulk equals brute force, also after edits: %s', (scene) => {
  for (const [seed, type, up, leafSize] of [
    [1, 'quadtree', 'z', 64],
    [2, 'quadtree', 'y', 2],
    [3, 'octree', 'z', 4],
  ]) {
    const random = seeded(seed)
    const boxes = new Map(Array.from({ length: 1500 }, (_, id) => [id, SCENES[scene](random)]))
    const tree = SpatialTree.from([...boxes.values()].flat(), { type, up, leafSize })
    for (let id = 0; id < 1500; id++) {
      if (id % 300 === 0) compare(tree, boxes, SCENES[scene], random, up)
      expect(tree.remove(id)).toBe(boxes.delete(id))
    }
    expect([tree.size, nodesOf(tree)]).toEqual([0, []])
  }
  expect(() => SpatialTree.from([0, 0, 0, 1, 1, NaN])).toThrow(/box of id 0/)
})

test('cells are aligned powers of two, boxes are tight, and a box on a split line does not climb', () => {
  const random = seeded(2)
  const tree = new SpatialTree({ leafSize: 8 })
  for (let id = 0; id < 500; id++)
    tree.insert(id, boxAround(id % 2 ? 0 : random.between(-900, 900), random.between(-900, 900), 0, 1))
  tree.insert(500, boxAround(5, 5, 4000, 1))
  tree.move(500, boxAround(5, 5, 0, 1))
  const [root, ...others] = nodesOf(tree)
  expect([root.count, root.box[5]]).toEqual([0, 1])
  for (const { cell, level, count } of others) {
    expect([cell[3] - cell[0], Math.abs(cell[0] % 2 ** level)]).toEqual([2 ** level, 0])
    expect(count).toBeLessThanOrEqual(8)
  }
})

test('identical boxes stop splitting at the smallest cell', () => {
  const tree = new SpatialTree({ minCell: 4 })
  for (let id = 0; id < 500; id++) tree.insert(id, [100, 100, 0, 100, 100, 0])
  expect(nodesOf(tree).at(-1)).toMatchObject({ level: 2, count: 500 })
})

test('the largest floats are ordinary coordinates', () => {
  const tree = new SpatialTree({ leafSize: 1 })
  const most = Number.MAX_VALUE
  const boxes = [
    [most, most, 0, most, most, 0],
    [-most, -most, -most, most, most, most],
    [0, 0, 0, 1, 1, 1],
    [2, 2, 0, 3, 3, 0],
  ]
  for (const [id, box] of boxes.entries()) tree.insert(id, box)
  expect(sorted(tree.queryBox(boxes[0], new IdList()))).toEqual([0, 1])
  expect(sorted(tree.querySphere({ x: 0, y: 0 }, 1, new IdList()))).toEqual([1, 2])
})

test('touching is a hit', () => {
  const tree = new SpatialTree()
  tree.insert(0, [10, 0, 0, 12, 2, 0])
  expect(tree.queryBox([0, 0, 0, 10, 0, 0], new IdList()).count).toBe(1)
  expect(tree.querySphere({ x: 7, y: -4 }, 5, new IdList()).count).toBe(1)
  expect(tree.queryView(new Viewpoint().setRect(0, 2, 10, 5, 100), new IdList()).count).toBe(1)
})

test('bad input throws and leaves the tree as it was', () => {
  const tree = new SpatialTree()
  tree.insert(1, [0, 0, 0, 1, 1, 1])
  const before = nodesOf(tree)
  for (const box of [
    [0, 0, 0, -1, 1, 1],
    [NaN, 0, 0, 1, 1, 1],
    [0, 0, 0, 1, Infinity, 1],
    [0, 0, 1, 1],
    ['0', 0, 0, 1, 1, 1],
    undefined,
  ]) {
    expect(() => tree.insert(2, box)).toThrow(/box must be six finite/)
    expect(() => tree.move(1, box)).toThrow(/box must be six finite/)
    expect(() => tree.queryBox(box, new IdList())).toThrow(/box must be six finite/)
  }
  for (const id of [-1, 1.5, 2 ** 31, '3']) expect(() => tree.insert(id, [0, 0, 0, 1, 1, 1])).toThrow(/id must be/)
  expect(() => tree.insert(1, [5, 5, 5, 6, 6, 6])).toThrow(/Use move/)
  expect(() => tree.move(2, [5, 5, 5, 6, 6, 6])).toThrow(/Use insert/)
  expect(() => new SpatialTree({ type: 'bsp' })).toThrow(/"quadtree" or "octree", but is "bsp"/)
  expect([nodesOf(tree), tree.has(2)]).toEqual([before, false])
})
