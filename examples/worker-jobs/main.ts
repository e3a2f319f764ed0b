import { createWorld } from 'bitecs'
import {
  addDetector,
  addGrid,
  addTerrainPatch,
  attachNearlands,
  defineKind,
  type GridCell,
  heightAt,
  progressOf,
  type Terrain,
  updateNearlands,
} from 'nearlands'
import { createBuilder } from 'nearlands/worker'
import type { Jobs } from './worker.js'

const Position = { x: new Float32Array(1000), y: new Float32Array(1000), z: new Float32Array(1000) }
const world = attachNearlands(createWorld(), { position: Position })

// #region builder
// Import only types from the worker's script: its code must not run on the main thread.
const builder = createBuilder<Jobs>(() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }))

defineKind<Terrain, GridCell>(world, 'ground', {
  load: ({ data }, signal) => builder.run('ground', { ...data, size: 128 }, { signal }),
  spawn: (eid, _cell, terrain) => addTerrainPatch(world, terrain, { owner: eid }),
})
addGrid(world, { kind: 'ground', cellSize: 128 })
// #endregion

const detector = addDetector(world, { at: { x: 0, y: 0 }, radius: 100 })
while (!progressOf(world, detector).done) {
  updateNearlands(world)
  await new Promise((resolve) => setTimeout(resolve, 16))
}
console.log(`${progressOf(world, detector).spawned} patches, and the ground is ${heightAt(world, { x: 0, y: 0 })} high`)
