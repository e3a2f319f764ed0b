// A heightmap as streamed patches, each prepared in a worker.
import { createWorld, query } from 'bitecs'
import {
  addDetector,
  addGrid,
  addTerrainPatch,
  addViewer,
  attachNearlands,
  componentsOf,
  cutHeightmap,
  defineKind,
  type GridCell,
  heightAt,
  progressOf,
  raycastTerrain,
  type Terrain,
  updateNearlands,
  Viewpoint,
} from 'nearlands'
import { createBuilder } from 'nearlands/worker'

const Position = { x: new Float32Array(1000), y: new Float32Array(1000), z: new Float32Array(1000) }
const world = attachNearlands(createWorld(), { position: Position })

// A cone, 300 high at x = y = 2000. A map from readHeightmap has the same shape.
const [width, height] = [500, 400]
const heights = Float32Array.from({ length: width * height }, (_, i) =>
  Math.max(0, 300 - 5 * Math.hypot((i % width) - 200, Math.floor(i / width) - 200)),
)

// #region stream
const map = cutHeightmap({ width, height, heights }, { samples: 65, spacing: 10 })
const builder = createBuilder()

defineKind<Terrain | undefined, GridCell>(world, 'ground', {
  load({ data }, signal) {
    const patch = map.patch(data.column, data.row) // undefined off the map
    if (!patch) return undefined
    return builder.buildTerrain(patch, { signal, transfer: true })
  },
  spawn(eid, _cell, terrain) {
    if (terrain) addTerrainPatch(world, terrain, { owner: eid }) // it goes when its cell does
  },
})
addGrid(world, { kind: 'ground', cellSize: map.patchSize })
// #endregion

addViewer(world, new Viewpoint().setRect(1500, 1500, 1000, 1000, 720), { pixelError: 2 })
const detector = addDetector(world, { at: { x: 2000, y: 2000 }, radius: 1000 })
while (!progressOf(world, detector).done) {
  updateNearlands(world)
  await new Promise((resolve) => setTimeout(resolve, 16))
}

// #region meshes
const { TerrainPatch } = componentsOf(world)
let triangles = 0
for (const eid of query(world, [TerrainPatch])) {
  // A renderer uploads the mesh again whenever TerrainPatch.version[eid] has risen.
  if (TerrainPatch.visible[eid]) triangles += TerrainPatch.mesh[eid].indexCount / 3
}
console.log(`${triangles} triangles to draw`)
// #endregion

// #region ground
console.log(`the summit is ${heightAt(world, { x: 2000, y: 2000 })} high`)
console.log(`where nothing is loaded, the height is ${heightAt(world, { x: 4500, y: 100 })}`)

const hit = raycastTerrain(world, { x: 1200, y: 2000, z: 100 }, { x: 1, y: 0, z: 0 })
if (hit) console.log(`an arrow flies ${hit.distance.toFixed(0)} and lands at x = ${hit.x.toFixed(0)}`)
// #endregion
