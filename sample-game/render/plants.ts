// Clusters. Their vertices are uploaded once, in slot order; a frame only lists which slots to draw.
import { hasComponent } from 'bitecs'
import { componentsOf, drawRanges, type InstanceSet } from 'nearlands'
import type { Buffer } from 'pixi.js'
import { Tall } from '../game/components.js'
import type { Game } from '../game/state.js'
import { Plant } from '../land/plants.js'
import { indexBuffer, indexQuad, QUAD_FLOATS, quad, quadGeometry, vertexBuffer, writeQuad } from './quads.js'
import { SHADOW_REACH } from './shaders.js'
import { addMesh, type Drawn, destroyMeshes, type Stage, showMesh } from './stage.js'
import { keepViews } from './views.js'

/** Up to this distance every plant is drawn; for trees, at full density. */
const ALL_TREES = 1400
const ALL_GRASS = 60

interface PlantsView {
  /** The plants, and for trees their shadows. Both read the same indices, nearest level first. */
  meshes: Drawn[]
  vertices: Buffer
  indices: Buffer
  /** How many indices each mesh draws. */
  counts: number[]
  version: number
  drawVersion: number
  thinning: number
}

/** The share that is left falls with the square of the distance, so the screen stays equally full. */
const fadeOf = (rank: number, tall: boolean): number => Math.sqrt(tall ? rank + 0.001 : 0.12 + rank * 0.88)

function uploadPlants(stage: Stage, view: PlantsView, { transforms, custom, slotCount, stride }: InstanceSet): void {
  const vertices = new Float32Array(Math.max(slotCount, 1) * QUAD_FLOATS)
  quad.facing = 1
  quad.tilt = 0
  for (let slot = 0; slot < slotCount; slot++) {
    const at = slot * Plant.stride
    quad.x = transforms[slot * stride]
    quad.y = transforms[slot * stride + 1]
    quad.z = transforms[slot * stride + 2]
    quad.scale = transforms[slot * stride + 3]
    quad.sprite = custom[at + Plant.sprite]
    quad.light = custom[at + Plant.light]
    quad.fade = fadeOf(custom[at + Plant.rank], view.meshes.length > 1)
    quad.slopeX = custom[at + Plant.slopeX]
    quad.slopeY = custom[at + Plant.slopeY]
    writeQuad(vertices, slot, stage.areas)
  }
  view.vertices.data = vertices
  view.indices.data = new Uint32Array(Math.max(slotCount, 1) * 6)
}

/** Each detail level keeps only the plants that have not shrunk away before it begins. The near ones cast shadows. */
function listPlants(game: Game, eid: number, view: PlantsView, { custom, lodDistances }: InstanceSet): void {
  const indices = view.indices.data as Uint32Array
  const tall = view.meshes.length > 1
  let count = 0
  for (let level = 0; level < lodDistances.length; level++) {
    const { ids: runs, count: end } = drawRanges(game, eid, level)
    const lastFade = level > 0 ? view.thinning / lodDistances[level - 1] : Infinity
    for (let run = 0; run < end; run += 2) {
      for (let slot = runs[run]; slot < runs[run + 1]; slot++) {
        if (fadeOf(custom[slot * Plant.stride + Plant.rank], tall) < lastFade) count = indexQuad(indices, count, slot)
      }
    }
    if (lastFade > 1 / SHADOW_REACH) view.counts[1] = count
  }
  view.counts[0] = count
  if (count > 0) view.indices.update(count * 4)
}

export function viewPlants(stage: Stage, game: Game): () => void {
  const { Cluster } = componentsOf(game)
  return keepViews<PlantsView>(game, {
    component: Cluster,
    create(eid) {
      const [vertices, indices] = [vertexBuffer(), indexBuffer()]
      const passes = hasComponent(game, eid, Tall) ? (['plants', 'shadows'] as const) : (['plants'] as const)
      const meshes = passes.map((pass) => addMesh(stage, pass, quadGeometry(vertices, indices)))
      // Grass first and then trees, far to near, so that soft edges blend with what is behind them.
      meshes[0].zIndex = passes.length * 1e10 - Cluster.instances[eid].origin.y
      return { meshes, vertices, indices, counts: [0, 0], version: 0, drawVersion: 0, thinning: 0 }
    },
    update(eid, view) {
      const plants = Cluster.instances[eid]
      const share = Math.max(game.settings.density, 0.2)
      const thinning = view.meshes.length > 1 ? ALL_TREES * share : ALL_GRASS * Math.sqrt(share)
      if (view.version !== Cluster.version[eid]) uploadPlants(stage, view, plants)
      const stale = view.drawVersion !== Cluster.drawVersion[eid] || view.thinning !== thinning
      view.version = Cluster.version[eid]
      view.drawVersion = Cluster.drawVersion[eid]
      view.thinning = thinning
      if (stale) listPlants(game, eid, view, plants)
      for (let i = 0; i < view.meshes.length; i++)
        showMesh(view.meshes[i], game, plants.origin, view.counts[i], thinning)
    },
    destroy: ({ meshes }) => destroyMeshes(...meshes),
  })
}
