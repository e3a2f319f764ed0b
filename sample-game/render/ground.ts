import { componentsOf } from 'nearlands'
import { Geometry } from 'pixi.js'
import { Paint } from '../game/components.js'
import type { Game } from '../game/state.js'
import { indexBuffer, vertexBuffer } from './quads.js'
import { addMesh, dataTexture, destroyMeshes, type Stage, showMesh } from './stage.js'
import { keepViews } from './views.js'

/** Draws each terrain patch, and uploads its mesh when `lodMorph` has made it anew. */
export function viewGround(stage: Stage, game: Game): () => void {
  const { TerrainPatch } = componentsOf(game)
  return keepViews(game, {
    component: TerrainPatch,
    create(eid) {
      const paint = dataTexture(Paint.texture[eid], TerrainPatch.terrain[eid].samples)
      delete Paint.texture[eid]
      const [positions, indices] = [vertexBuffer(), indexBuffer()]
      const geometry = new Geometry({
        attributes: { aPosition: { buffer: positions, format: 'float32x3' } },
        indexBuffer: indices,
      })
      const drawn = addMesh(stage, 'ground', geometry, { ...stage.textures, uPaint: paint })
      // Near to far, so that hidden ground is not coloured.
      drawn.zIndex = TerrainPatch.terrain[eid].origin.y
      return { drawn, paint, positions, indices, version: 0 }
    },
    update(eid, view) {
      const mesh = TerrainPatch.mesh[eid]
      showMesh(view.drawn, game, TerrainPatch.terrain[eid].origin, TerrainPatch.visible[eid] * mesh.indexCount)
      if (!view.drawn.visible || view.version === TerrainPatch.version[eid]) return
      view.version = TerrainPatch.version[eid]
      view.positions.setDataWithSize(mesh.positions, mesh.vertexCount * 3, true)
      view.indices.setDataWithSize(mesh.indices, mesh.indexCount, true)
    },
    destroy({ drawn, paint }) {
      destroyMeshes(drawn)
      paint.destroy()
    },
  })
}
