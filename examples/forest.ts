// 250,000 trees under one entity, until the player chops one.
import { addComponent, addEntity, createWorld } from 'bitecs'
import {
  addCluster,
  addViewer,
  attachNearlands,
  drawRanges,
  drawSlots,
  IdList,
  InstanceSet,
  updateNearlands,
  Viewpoint,
} from 'nearlands'
import { Matrix4, PerspectiveCamera } from 'three'

const Position = { x: new Float32Array(1000), y: new Float32Array(1000), z: new Float32Array(1000) }
const world = attachNearlands(createWorld(), { position: Position, up: 'y' })

// #region instances
// The 'point' layout has five floats for each tree: x, y, z, scale and turn.
const transforms = new Float32Array(250_000 * 5)
for (let i = 0; i < 250_000; i++) {
  const x = (i % 500) * 10
  const z = Math.floor(i / 500) * 10
  transforms.set([x, 0, z, 1, i], i * 5)
}

const trees = new InstanceSet({
  transforms,
  layout: 'point',
  up: 'y',
  box: [-2, 0, -2, 2, 12, 2], // of one tree's model
  lodDistances: [100, 400, 1500], // three models, and nothing beyond 1500
})
const forest = addCluster(world, trees)
// #endregion

const camera = new PerspectiveCamera(60, 16 / 9, 1, 5000)
camera.position.set(2500, 20, 2500)
camera.updateMatrixWorld()
const viewProjection = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
addViewer(world, new Viewpoint().set(viewProjection.elements, 720))
updateNearlands(world)

// #region draw
// Upload trees.transforms whenever trees.version changes. Each run of slots is then one instanced draw.
for (let lod = 0; lod < trees.lodDistances.length; lod++) {
  const { ids, count } = drawRanges(world, forest, lod)
  let drawn = 0
  for (let i = 0; i < count; i += 2) drawn += ids[i + 1] - ids[i]
  console.log(`level ${lod}: ${drawn} trees in ${count / 2} runs, or exactly ${drawSlots(world, forest, lod).count}`)
}
// #endregion

// #region chop
/** Takes a tree out of the cluster, and returns an entity that stands in its place. */
function chop(x: number, z: number): number | undefined {
  const near = trees.queryNear({ x, y: 1, z }, 1, new IdList())
  if (near.count === 0) return undefined
  const handle = near.ids[0]
  const at = trees.slots[handle] * trees.stride
  const eid = addEntity(world)
  addComponent(world, eid, Position)
  Position.x[eid] = trees.transforms[at]
  Position.y[eid] = trees.transforms[at + 1]
  Position.z[eid] = trees.transforms[at + 2]
  trees.remove(handle)
  return eid
}
// #endregion

const felled = chop(2501, 2451)
if (felled !== undefined) console.log(`the tree at ${Position.x[felled]}, ${Position.z[felled]} is now an entity`)
updateNearlands(world)
console.log(`${trees.count} trees are left, exactly ${drawSlots(world, forest, 0).count} at level 0`)
