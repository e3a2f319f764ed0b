// Draws the trees of all clusters: one instanced mesh, and so one draw call, for each level of detail.
import { query, type World } from 'bitecs'
import { componentsOf, drawRanges } from 'nearlands'
import { type BufferGeometry, ConeGeometry, InstancedBufferAttribute, InstancedMesh, MeshLambertMaterial } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'

/** More trees than can be in reach. */
const CAPACITY = 200_000

const cone = (radius: number, bottom: number, top: number, sides: number): BufferGeometry =>
  new ConeGeometry(radius, top - bottom, sides, 1, true).translate(0, (bottom + top) / 2, 0)

const models = [
  mergeGeometries([cone(0.7, 0, 9, 4), cone(4, 3, 10, 7), cone(3.1, 6.5, 13.5, 7), cone(2.1, 10.5, 17, 7)]),
  mergeGeometries([cone(4, 2, 12, 5), cone(2.7, 8, 17, 5)]),
  cone(4, 1, 17, 3),
]
const material = new MeshLambertMaterial({ flatShading: true })

export const treeMeshes = models.map((model) => {
  const mesh = new InstancedMesh(model, material, CAPACITY)
  mesh.frustumCulled = false // clusterCull has done that
  return Object.assign(mesh, { instanceColor: new InstancedBufferAttribute(new Float32Array(CAPACITY * 3), 3) })
})

// #region draw
export function updateTrees(world: World): void {
  const { Cluster } = componentsOf(world)
  for (const [lod, mesh] of treeMeshes.entries()) {
    mesh.count = 0
    for (const cluster of query(world, [Cluster])) {
      const { transforms, custom } = Cluster.instances[cluster]
      const { ids, count } = drawRanges(world, cluster, lod)
      for (let i = 0; i < count; i += 2) {
        const [start, end] = [ids[i], ids[i + 1]]
        mesh.instanceMatrix.set(transforms.subarray(start * 16, end * 16), mesh.count * 16)
        mesh.instanceColor.set(custom.subarray(start * 3, end * 3), mesh.count * 3)
        mesh.count += end - start
      }
    }
    mesh.visible = mesh.count > 0
    for (const attribute of [mesh.instanceMatrix, mesh.instanceColor]) {
      attribute.clearUpdateRanges()
      attribute.addUpdateRange(0, mesh.count * attribute.itemSize)
      attribute.needsUpdate = true
    }
  }
}
// #endregion
