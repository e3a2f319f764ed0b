// A batch, in one call for each level. Its plants are uploaded once; a frame only lists the runs of them to draw.

import { BatchBuffers } from 'nearlands/gpu'
import { Geometry } from 'pixi.js'
import { woodsReach } from '../game/scatters.js'
import type { Game } from '../game/state.js'
import { WOODS_LEVELS } from '../land/plants.js'
import { indexBuffer, quadIndices, vertexBuffer } from './quads.js'
import { mirror } from './records.js'
import type { Stage, View } from './stage.js'
import { addMesh, destroyMesh, showMesh } from './stage.js'

/** In one level. Twice what the thickest forest has in view. */
const MOST_PLANTS = 2 ** 18

const counting = vertexBuffer(new Float32Array(MOST_PLANTS * 4).map((_, i) => i))
const indices = indexBuffer(quadIndices(MOST_PLANTS))

/** `levels` are those that are drawn, of all that the batch may have. The regions' woods cast shadows from their first. */
export function viewPlants(stage: Stage, game: Game, batch: 'woods' | 'wilds' | 'grass', levels: number[]): View {
  const buffers = new BatchBuffers(game, batch)
  const geometry = (): Geometry =>
    new Geometry({ attributes: { aIndex: { buffer: counting, format: 'float32' } }, indexBuffer: indices })
  const drawn = levels.map((lod, level) => {
    const meshes = [addMesh(stage, batch, geometry(), level)]
    if (batch === 'woods' && lod === 0) meshes.push(addMesh(stage, 'shade', geometry()))
    // Far to near, so that soft edges blend with what is behind them.
    meshes[0].zIndex = -lod
    return { lod, meshes, runs: mirror('nearlandsRuns', meshes) }
  })
  const all = drawn.flatMap(({ meshes }) => meshes)
  const instances = mirror('nearlandsInstances', all)
  return {
    update() {
      buffers.update()
      instances(buffers.instances)
      for (const { lod, meshes, runs } of drawn) {
        const { records, count, origin } = buffers.recordsFor(lod)
        runs(records)
        const replaced = batch === 'woods' && WOODS_LEVELS[lod] > woodsReach(game)
        for (const mesh of meshes) showMesh(mesh, game, origin, replaced ? 0 : Math.min(count, MOST_PLANTS) * 6)
      }
    },
    destroy() {
      for (const mesh of all) destroyMesh(mesh, false)
      for (const { runs } of drawn) runs()
      instances()
    },
  }
}
