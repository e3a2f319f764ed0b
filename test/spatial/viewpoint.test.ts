import { IdList, SpatialTree, Viewpoint } from 'nearlands'
import { Matrix4, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { look, sorted } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'

const random = seeded(3)
const points = Array.from({ length: 3000 }, () =>
  [0, 1, 2].map(() => random.between(-1, 1) * 10 ** random.between(0, 4)),
)
const tree = new SpatialTree({ type: 'octree' })
for (const [id, point] of points.entries()) tree.insert(id, [...point, ...point])

/** From WebGL's depth to each convention's. */
const DEPTHS = { '-1..1': [1, 0], '0..1': [0.5, 0.5], reversed: [-0.5, 0.5] }

for (const [depth, [scale, shift]] of Object.entries(DEPTHS)) {
  test.each(['finite', 'infinite', 'orthographic'])(`${depth}, %s: sees what clip space holds`, (lens) => {
    const far = lens === 'infinite' ? 1e9 : 300
    const { camera, seesPoint } = look([5, -9, 3], [0, 0, 0], {
      near: 8,
      far,
      zoom: lens === 'orthographic' ? 50 : undefined,
    })
    const projection = camera.projectionMatrix.clone()
    if (lens === 'infinite') [projection.elements[10], projection.elements[14]] = [-1, -16]
    const remap = new Matrix4().set(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, scale, shift, 0, 0, 0, 1)
    const viewpoint = new Viewpoint({ depth }).set(
      remap.multiply(projection).multiply(camera.matrixWorldInverse).elements,
      600,
    )
    const expected = [...points.keys()].filter((id) => seesPoint(points[id]))
    expect(expected.length).toBeGreaterThan(50)
    expect(sorted(tree.queryView(viewpoint, new IdList()))).toEqual(expected)
    expect(viewpoint.orthographic).toBe(lens === 'orthographic')
    expect(viewpoint.pixelScale).toBeCloseTo(lens === 'orthographic' ? 12 : 300 / Math.tan(Math.PI / 6))
    if (lens !== 'orthographic') expect(new Vector3(...viewpoint.eye).distanceTo(camera.position)).toBeLessThan(1e-9)
  })
}

test('a shifted lens keeps its pixel scale', () => {
  const shifted = new Matrix4().makePerspective(2, 4, 4, 2, 1, 100)
  expect(new Viewpoint().set(shifted.elements, 500).pixelScale).toBeCloseTo(250)
})

test('a rectangle sees any z, and an unset view sees nothing', () => {
  const inside = [...points.keys()].filter(
    (id) => points[id][0] >= -5 && points[id][0] <= 95 && points[id][1] >= 2 && points[id][1] <= 52,
  )
  const viewpoint = new Viewpoint()
  expect(tree.queryView(viewpoint, new IdList()).count).toBe(0)
  expect(sorted(tree.queryView(viewpoint.setRect(-5, 2, 100, 50, 400), new IdList()))).toEqual(inside)
  expect(viewpoint.pixelScale).toBe(8)
})

test('the version rises only on a real change, and bad input changes nothing', () => {
  const { viewpoint, matrix } = look([1, 2, 3], [0, 0, 0])
  expect(viewpoint.set(matrix.elements, 720).version).toBe(1)
  expect(() => viewpoint.set(new Array(16).fill(0), 720)).toThrow(/singular/)
  expect(() => viewpoint.set(matrix.elements.with(6, NaN), 720)).toThrow(/viewProjection\[6\]/)
  expect(() => viewpoint.setRect(0, 0, -1, 5, 720)).toThrow(/width/)
  expect(viewpoint.set(matrix.elements, 720).version).toBe(1)
  expect(viewpoint.set(matrix.elements, 721).version).toBe(2)
  expect(viewpoint.setRect(0, 0, 1, 1, 9).setRect(0, 0, 1, 1, 9).version).toBe(3)
})
