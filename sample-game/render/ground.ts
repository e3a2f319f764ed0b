// The landscape in one call, with the paint and the dug earth that colour it.

import { query } from 'bitecs'
import { LandscapeBuffers } from 'nearlands/gpu'
import { Geometry } from 'pixi.js'
import { Pit, Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { SPACING } from '../land/land.js'
import { mirror } from './records.js'
import { DUG_SIZE } from './shaders/common.js'
import type { Stage, View } from './stage.js'
import { addMesh, destroyMesh, showMesh } from './stage.js'

const PITS = [Pit]

/** Returns the function that marks the pits around the hero in their texture. */
function markPits({ textures: { uDug } }: Stage, game: Game): () => void {
  const wrap = (metres: number): number => (metres / SPACING) & (DUG_SIZE - 1)
  let marked = -1
  return () => {
    const pits = query(game, PITS)
    let sum = 0
    for (const eid of pits) sum += Pit.strokes[eid] * (1 + wrap(Position.x[eid]) + wrap(Position.y[eid]) * DUG_SIZE)
    if (sum === marked) return
    marked = sum
    const pixels = (uDug.resource as Uint8Array).fill(0)
    for (const eid of pits)
      pixels[(wrap(Position.y[eid]) * DUG_SIZE + wrap(Position.x[eid])) * 4] = 70 + Pit.strokes[eid] * 60
    uDug.update()
  }
}

export function viewGround(stage: Stage, game: Game): View {
  const buffers = new LandscapeBuffers(game, game.landscape)
  const { vertices, indices } = buffers.grid
  const geometry = (): Geometry =>
    new Geometry({ attributes: { aPosition: { buffer: vertices, format: 'float32x3' } }, indexBuffer: indices })
  const meshes = [addMesh(stage, 'ground', geometry()), addMesh(stage, 'nodes', geometry())]
  const [heights, nodes] = [mirror('nearlandsHeights', meshes), mirror('nearlandsNodes', meshes)]
  const updatePits = markPits(stage, game)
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
      updatePits()
      if (game.paint && uPaint.resource !== game.paint.pixels)
        Object.assign(uPaint, { resource: game.paint.pixels }).update()
    },
    destroy() {
      for (const mesh of meshes) destroyMesh(mesh)
      heights()
      nodes()
    },
  }
}
