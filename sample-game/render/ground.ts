// The landscape in two calls, with the paint and the soil that colour it.

import { GroundTextureBuffers, LandscapeBuffers } from 'nearlands/gpu'
import { Geometry, type WebGLRenderer } from 'pixi.js'
import type { Game } from '../game/state.js'
import { mirror, mirrorLayers } from './records.js'
import { addMesh, type Drawn, destroyMesh, fromEye, type Stage, showMesh, type View } from './stage.js'

/** In metres. Further from the eye, the soil's texels are wider than a path, and show nothing of it. */
const SOIL_SIGHT = 800

export function viewGround(pixi: WebGLRenderer, stage: Stage, game: Game): View {
  const buffers = new LandscapeBuffers(game, game.landscape)
  const { vertices, indices } = buffers.grid
  const geometry = (): Geometry =>
    new Geometry({ attributes: { aPosition: { buffer: vertices, format: 'float32x3' } }, indexBuffer: indices })
  const blankMesh = addMesh(stage, 'ground', geometry())
  const soilMesh = addMesh(stage, 'soil', geometry())
  const nodesMesh = addMesh(stage, 'nodes', geometry())
  const meshes = [blankMesh, soilMesh, nodesMesh]
  const [heights, nodes] = [mirror('nearlandsHeights', meshes), mirror('nearlandsNodes', meshes)]
  const soil = new GroundTextureBuffers(game, game.soil)
  const texels = mirrorLayers(pixi, 'uSoilTexels', soilMesh, soil.texels)
  const table = mirror('uSoilTable', [soilMesh])
  const { uPaint } = stage.textures
  function showNodes(mesh: Drawn, first: number, count: number): void {
    mesh.geometry.instanceCount = count
    if (mesh.shader) mesh.shader.resources.own.uniforms.uFirst = first
    showMesh(mesh, game, buffers.recordsFor().origin, count > 0 ? indices.length : 0)
  }
  return {
    update() {
      soil.update()
      buffers.update(soil, SOIL_SIGHT)
      const { records, count, blank } = buffers.recordsFor()
      heights(buffers.heights)
      nodes(records)
      showNodes(blankMesh, 0, blank)
      showNodes(soilMesh, blank, count - blank)
      showNodes(nodesMesh, 0, count)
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
