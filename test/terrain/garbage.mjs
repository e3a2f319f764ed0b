// Prints the bytes that one warm call of each per-frame path leaves on the heap. It runs on the built package in a
// process of its own, since the test runner rewrites imports, which changes what the engine inlines.
import { getHeapStatistics } from 'node:v8'
import { createWorld } from 'bitecs'
import * as lib from '../../dist/src/index.js'

const { clusterCull, heightAt, hiddenByTerrain, lodMorph } = lib
const world = createWorld()
lib.attachNearlands(world, { position: { x: [], y: [], z: [] } })
const hill = (x, y) => Math.sin(x * y) + 150 * Math.exp(-((x - 30) ** 2 + (y - 30) ** 2) / 100)
const heights = Float32Array.from({ length: 65 * 65 }, (_, i) => hill(i % 65, Math.floor(i / 65)))
const cut = lib.cutHeightmap({ width: 65, height: 65, heights }, { samples: 33, spacing: 10.5 })
const terrains = [0, 1, 2, 3].map((i) => new lib.Terrain(cut.patch(i & 1, i >> 1)))
for (const [i, terrain] of terrains.entries()) lib.addTerrainPatch(world, terrain, { cull: i > 1 })

const lookingEast = (x, y, z) => [0, 0, 1, 1, -1, 0, 0, 0, 0, 1, 0, 0, y, -z, -x - 1, -x]
const views = Array.from({ length: 8 }, (_, i) => new lib.Viewpoint().set(lookingEast(i * 9.3, 300.1, 20.7), 720))
const viewer = lib.addViewer(world, views[0], { pixelError: 20.5 })
const { Viewer } = lib.componentsOf(world)
const points = Array.from({ length: 64 }, (_, i) => ({ x: i * 10.5, y: 700 - i * 9.7, z: 0.5 }))
const boxes = points.map(({ x, y }) => Float64Array.of(x, y, 0, x + 5, y + 5, 9.5))
const transforms = Array.from({ length: 2000 }, (_, i) => [(i % 50) * 13, i / 3, 0, 1, 0]).flat()
const forest = new lib.InstanceSet({ transforms, layout: 'point', box: [0, 0, 0, 1, 1, 4], lodDistances: [200, 600] })
lib.addCluster(world, forest, { occluded: hiddenByTerrain })

const [mesh, hits, height] = [new lib.TerrainMesh(), new lib.IdList(), new Float64Array(1)]
const options = { pixelError: 20.5, cull: true }
const moved = (i) => {
  Viewer.viewpoint[viewer] = views[i & 7]
  return world
}
const paths = {
  mesh: (i) => terrains[i & 3].mesh(views[i & 7], mesh, options),
  lodMorph: (i) => lodMorph(moved(i)),
  clusterCull: (i) => clusterCull(moved(i)),
  cull: (i) => forest.tree.cull(views[i & 7], hits),
  heightAt: (i) => {
    height[0] = heightAt(world, points[i & 63], i & 64 ? 'drawn' : 'full')
  },
  hiddenByTerrain: (i) => hiddenByTerrain(world, boxes[i & 63], views[(i >> 6) & 7]),
}

const CALLS = 2000
function garbageOf(path) {
  let least = Infinity
  for (let stretch = 0; stretch < 20 && least > 0; stretch++) {
    const before = getHeapStatistics().used_heap_size
    for (let i = 0; i < CALLS; i++) path(i)
    const bytes = getHeapStatistics().used_heap_size - before
    // A stretch in which the heap shrank had a collection, and says nothing.
    if (bytes >= 0) least = Math.min(least, Math.floor(bytes / CALLS))
  }
  return least
}
console.log(JSON.stringify(Object.fromEntries(Object.entries(paths).map(([name, path]) => [name, garbageOf(path)]))))
