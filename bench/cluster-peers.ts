import { InstancedMesh2 } from '@three.ez/instanced-mesh'
import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  Frustum,
  Matrix4,
  MeshBasicMaterial,
  type WebGLRenderer,
} from 'three'
import { CONTAINED, INTERSECTED, MeshBVH, NOT_INTERSECTED, type ShapecastIntersection } from 'three-mesh-bvh'
import type { View } from './workloads.js'

/** One triangle for each box, with exactly that box, so that three-mesh-bvh builds on its fastest path. */
export function geometryOf(boxes: Float32Array): BufferGeometry {
  const corners = new Float32Array((boxes.length / 6) * 9).map((_, i) => boxes[Math.floor(i / 9) * 6 + ((i % 9) % 6)])
  const index = new Uint32Array(corners.length / 3).map((_, i) => i)
  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(corners, 3))
    .setIndex(new BufferAttribute(index, 1))
}

export const buildBvh = (geometry: BufferGeometry): MeshBVH =>
  new MeshBVH(geometry, { targetLeafSize: 16, setBoundingBox: false })

/** Culls with `shapecast`. It is given what nearlands has too: flat planes, and boxes and ids in slot order. */
export function bvhCuller(bvh: MeshBVH, boxes: Float32Array) {
  const index = bvh.geometry.getIndex()?.array ?? []
  const order = new Uint32Array(boxes.length / 6).map((_, slot) => index[slot * 3] / 3)
  const sortedBoxes = boxes.map((_, i) => boxes[order[Math.floor(i / 6)] * 6 + (i % 6)])
  const out = new Uint32Array(order.length)
  const planes = new Float64Array(24)
  const frustum = new Frustum()
  let count = 0

  const intersectsBounds = ({ min, max }: { min: XYZ; max: XYZ }): ShapecastIntersection => {
    let result: ShapecastIntersection = CONTAINED
    for (let p = 0; p < 24; p += 4) {
      const a = planes[p]
      const b = planes[p + 1]
      const c = planes[p + 2]
      if (a * (a > 0 ? max.x : min.x) + b * (b > 0 ? max.y : min.y) + c * (c > 0 ? max.z : min.z) + planes[p + 3] < 0)
        return NOT_INTERSECTED
      if (a * (a > 0 ? min.x : max.x) + b * (b > 0 ? min.y : max.y) + c * (c > 0 ? min.z : max.z) + planes[p + 3] < 0)
        result = INTERSECTED
    }
    return result
  }
  const passes = (at: number): boolean => {
    for (let p = 0; p < 24; p += 4) {
      const x = planes[p] * sortedBoxes[at + (planes[p] > 0 ? 3 : 0)]
      const y = planes[p + 1] * sortedBoxes[at + (planes[p + 1] > 0 ? 4 : 1)]
      if (x + y + planes[p + 2] * sortedBoxes[at + (planes[p + 2] > 0 ? 5 : 2)] + planes[p + 3] < 0) return false
    }
    return true
  }
  const exact = (start: number, length: number, contained: boolean): boolean => {
    if (contained) {
      out.set(order.subarray(start, start + length), count)
      count += length
    } else for (let slot = start; slot < start + length; slot++) if (passes(slot * 6)) out[count++] = order[slot]
    return false
  }
  const ranges = (start: number, length: number): boolean => {
    if (count === 0 || out[count - 1] !== start) {
      out[count] = start
      count += 2
    }
    out[count - 1] = start + length
    return false
  }
  const cast = (view: View, intersectsRange: typeof exact): Uint32Array => {
    frustum.setFromProjectionMatrix(view.matrix)
    for (let p = 0; p < 6; p++) {
      frustum.planes[p].normal.toArray(planes, p * 4)
      planes[p * 4 + 3] = frustum.planes[p].constant
    }
    count = 0
    bvh.shapecast({ intersectsBounds, intersectsRange })
    return out.subarray(0, count)
  }
  return { order, cull: (view: View) => cast(view, exact), cullRanges: (view: View) => cast(view, ranges) }
}

interface XYZ {
  x: number
  y: number
  z: number
}

/** A matrix for each box, which takes the cube from -0.5 to 0.5 onto it. */
export function matricesOf(boxes: Float32Array): Float32Array {
  const matrices = new Float32Array((boxes.length / 6) * 16)
  for (let i = 0; i < boxes.length / 6; i++) {
    for (let axis = 0; axis < 3; axis++) {
      matrices[i * 16 + axis * 5] = boxes[i * 6 + axis + 3] - boxes[i * 6 + axis]
      matrices[i * 16 + 12 + axis] = (boxes[i * 6 + axis + 3] + boxes[i * 6 + axis]) / 2
    }
    matrices[i * 16 + 15] = 1
  }
  return matrices
}

/** Returns a function that culls, and gives the instances of each detail level. */
export function instancedMeshCuller(matrices: Float32Array, distances: number[]): (view: View) => Uint32Array[] {
  // It asks its renderer for index buffers, which are never drawn here.
  const gl = new Proxy({}, { get: () => () => ({}) })
  const renderer = { getContext: () => gl } as unknown as WebGLRenderer
  const capacity = matrices.length / 16
  const mesh = new InstancedMesh2(new BoxGeometry(), new MeshBasicMaterial(), { capacity, renderer })
  for (const distance of distances) mesh.addLOD(new BoxGeometry(), new MeshBasicMaterial(), distance)
  mesh.addInstances(capacity)
  const matrix = new Matrix4()
  for (let i = 0; i < capacity; i++) mesh.setMatrixAt(i, matrix.fromArray(matrices, i * 16))
  mesh.computeBVH()
  return ({ camera }) => {
    mesh.performFrustumCulling(camera)
    return mesh.LODinfo.render.levels.map(
      ({ object }) => object.instanceIndex.array.subarray(0, object.count) as Uint32Array,
    )
  }
}
