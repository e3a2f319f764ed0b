// The landscape in one call, with the paint and the soil that colour it.

import { GroundTextureBuffers, LandscapeBuffers } from 'nearlands/gpu'
import { Geometry, type WebGLRenderer } from 'pixi.js'
import type { Game } from '../game/state.js'
import { mirror, mirrorLayers } from './records.js'
import { addMesh, destroyMesh, fromEye, type Stage, showMesh, type View } from './stage.js'

export function viewGround(pixi: WebGLRenderer, stage: Stage, game: Game): View {
  const buffers = new LandscapeBuffers(game, game.landscape)
  const { vertices, indices } = buffers.grid
  const geometry = (): Geometry =>
    new Geometry({ attributes: { aPosition: { buffer: vertices, format: 'float32x3' } }, indexBuffer: indices })
  const meshes = [addMesh(stage, 'ground', geometry()), addMesh(stage, 'nodes', geometry())]
  const [heights, nodes] = [mirror('nearlandsHeights', meshes), mirror('nearlandsNodes', meshes)]
  const soil = new GroundTextureBuffers(game, game.soil)
  const [texels, table] = [mirrorLayers(pixi, 'uSoilTexels', meshes[0], soil.texels), mirror('uSoilTable', [meshes[0]])]
  const { uPaint } = stage.textures
  return {
    update() {
      buffers.update()
      const { records, count, origin } = buffers.recordsFor()
      heights(buffers.heights)
      nodes(records)
      for (const mesh of meshes) {
        mesh.geometry.instanceCount = count
        showMesh(mesh, game, origin, count && indices.length)
      }
      soil.update()
      texels.update()
      table(soil.table)
      fromEye(game.camera.eye, soil.origin.x, soil.origin.y, 0, stage.camera.uniforms.uSoilOrigin as Float32Array)
      if (game.paint && uPaint.resource !== game.paint.pixels)
        Object.assign(uPaint, { resource: game.paint.pixels }).update()
    },
    destroy() {
      for (const mesh of meshes) destroyMesh(mesh)
      heights()
      nodes()
      table()
      texels.destroy()
    },
  }
}
