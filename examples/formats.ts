// Heightmaps and Tiled maps, from the files in maps/.
import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { createWorld } from 'bitecs'
import {
  addDetector,
  addObjects,
  attachNearlands,
  cutHeightmap,
  defineKind,
  progressOf,
  updateNearlands,
} from 'nearlands'
import {
  readHeightmap,
  readTiled,
  type TiledChunkData,
  type TiledMap,
  type TiledObjectData,
  type TiledRegionData,
} from 'nearlands/formats'

const folder = fileURLToPath(new URL('maps', import.meta.url))

// #region heightmap
const heightmap = await readHeightmap(await readFile(`${folder}/hill.asc`), { name: 'hill.asc' })
for (const warning of heightmap.warnings) console.warn(warning)

// Files put the north row first. With z up, flipRows makes north +y.
const { columns, rows, patchSize } = cutHeightmap(heightmap, { samples: 5, flipRows: true })
console.log(`${heightmap.width} × ${heightmap.height} samples make ${columns} × ${rows} patches, ${patchSize} wide`)
// #endregion

// #region map
// In a browser, leave out `read`: the default is fetch.
const village = await readTiled(`${folder}/village.tmj`, { read: readFile })
for (const { kind, x, y, data } of village.objects) console.log(`${data.name} is a ${kind} at ${x}, ${y}`)
// #endregion

const world = attachNearlands(createWorld(), { position: { x: new Float32Array(1000), y: new Float32Array(1000) } })

// #region world
// Each map of the world is a region: its file is read only when a detector reaches it.
const { objects: maps } = await readTiled(`${folder}/island.world`, { read: readFile, regions: true })
addObjects(world, maps)

defineKind<TiledMap, TiledRegionData>(world, 'tiled-map', {
  load: (map, signal) => map.data.load(signal),
  contents: ({ objects, chunks }) => [...objects, ...chunks],
  spawn: (_eid, map) => console.log(`opened ${map.key}`),
})
defineKind<undefined, TiledChunkData>(world, 'tiled-chunk', {
  spawn: (_eid, { data }) => console.log(`spawned ${data.gids.length} tiles of ${data.layer}`),
})
// An object's kind is its class in Tiled.
defineKind<undefined, TiledObjectData>(world, '*', {
  spawn: (_eid, { kind, x, y, data }) => console.log(`spawned ${data.name}, a ${kind} at ${x}, ${y}`),
})
// #endregion

const detector = addDetector(world, { at: { x: 1050, y: 30 }, radius: 100 })
while (!progressOf(world, detector).done) {
  updateNearlands(world)
  await new Promise((resolve) => setTimeout(resolve, 16))
}
