// The entities in view, written anew each frame.

import { hasComponent, query } from 'bitecs'
import { heightAt, normalAt, type Vector, Visible } from 'nearlands'
import { FRAMES, Sprite } from '../art/sprites.js'
import { Beacon, Glowcap, House, Look, Position, placeOf, Spark } from '../game/components.js'
import { scaleOf } from '../game/pick.js'
import type { Game } from '../game/state.js'
import { isAfloat } from '../systems/animate.js'
import { indexBuffer, QUAD_FLOATS, quad, quadGeometry, quadIndices, vertexBuffer, writeQuad } from './quads.js'
import { addMesh, type Drawn, type PassName, type Stage, showMesh } from './stage.js'

interface Batch {
  mesh: Drawn
  vertices: Float32Array
  count: number
}

const IN_VIEW = [Look, Visible]
const place: Vector = { x: 0, y: 0, z: 0 }
const normal: Vector = { x: 0, y: 0, z: 1 }

function createBatch(stage: Stage, pass: PassName): Batch {
  return {
    mesh: addMesh(stage, pass, quadGeometry(vertexBuffer(), indexBuffer())),
    vertices: new Float32Array(0),
    count: 0,
  }
}

function grow(batch: Batch): void {
  const quads = batch.count * 2 + 64
  const vertices = new Float32Array(quads * QUAD_FLOATS)
  vertices.set(batch.vertices)
  batch.vertices = vertices
  batch.mesh.geometry.indexBuffer.data = quadIndices(quads)
}

/** Sets `quad` down on the ground as it is drawn now, so that it neither floats nor sinks while that morphs. */
function standAt(game: Game, spot: Vector): void {
  const { focus } = game.camera
  const height = heightAt(game, spot, 'drawn')
  normalAt(game, spot, 'drawn', normal)
  quad.x = spot.x - focus.x
  quad.y = spot.y - focus.y
  quad.z = (Number.isNaN(height) ? spot.z : height) - focus.z
  quad.slopeX = -normal.x / normal.z
  quad.slopeY = -normal.y / normal.z
  quad.light = 0.72
  quad.facing = 1
  quad.tilt = 0
}

export function viewThings(stage: Stage): (game: Game) => void {
  const batches = (['things', 'shadows', 'glows', 'ghost'] as const).map((pass) => createBatch(stage, pass))
  const [things, shadows, glows, ghost] = batches

  /** Adds a picture at the place in `quad`, `lift` metres above it. */
  const add = (batch: Batch, sprite: number, scale: number, lift = 0): void => {
    if (batch.vertices.length === batch.count * QUAD_FLOATS) grow(batch)
    const { y, z } = quad
    const lean = stage.camera.uniforms.uLean as Float32Array
    quad.sprite = sprite
    quad.scale = scale
    quad.y += lift * lean[0]
    quad.z += lift * lean[1]
    writeQuad(batch.vertices, batch.count++, stage.areas)
    quad.y = y
    quad.z = z
  }

  const addFire = ({ time }: Game, scale: number): void => {
    quad.y -= 0.2 * scale
    add(glows, Sprite.beam, scale * 9, scale * 6)
    add(glows, Sprite.glow, scale * (4 + Math.sin(time * 9) * 0.15), scale * 3.2)
    add(glows, Sprite.flame + (Math.floor(time * 9) % 4), scale, scale * 5.8)
  }

  const addEntity = (game: Game, eid: number): void => {
    const sprite = Look.sprite[eid]
    const isBeacon = hasComponent(game, eid, Beacon)
    const scale = scaleOf(game, eid)
    const { name } = FRAMES[sprite]
    standAt(game, placeOf(eid, place))
    quad.facing = Look.facing[eid]
    quad.tilt = Look.tilt[eid]
    if (name === 'wisp' || (game.night > 0.5 && hasComponent(game, eid, House))) quad.light = 2
    if (eid === game.hero && !isAfloat(game)) add(ghost, sprite, scale)
    if (eid === game.hero && isAfloat(game)) {
      quad.tilt = Math.sin(game.time * 2.2) * 0.04
      add(things, sprite, scale, 0.12 * scale)
      quad.y -= 0.25 * scale
      add(things, Sprite.boat, scale)
      add(ghost, sprite, scale, 0.12 * scale)
      add(ghost, Sprite.boat, scale)
    } else add(name === 'glow' ? glows : things, sprite, scale, Look.lift[eid])
    if (name === 'wisp') add(glows, Sprite.glow + 1, 1.7, Look.lift[eid] - 0.7)
    else if (!hasComponent(game, eid, Spark) && name !== 'roofs') add(shadows, sprite, scale)
    if (hasComponent(game, eid, Glowcap)) add(glows, Sprite.glow + 1, 0.8 + Math.sin(game.time * 2 + eid) * 0.1, -0.15)
    if (isBeacon && sprite > Sprite.beacon) addFire(game, scale)
  }

  const addPointer = (game: Game, spot: Vector, lift: number): void => {
    const scale = Math.max(game.camera.distance / 30, 0.6)
    standAt(game, spot)
    quad.y -= 0.5
    add(glows, Sprite.pointer, scale, lift + Math.abs(Math.sin(game.time * 4)) * 0.3 * scale)
  }

  return (game) => {
    const { target, intent, hero } = game
    for (const batch of batches) batch.count = 0
    for (const eid of query(game, IN_VIEW)) addEntity(game, eid)
    if (target.action !== 'none' && game.camera.distance < 150)
      addPointer(game, target, target.action === 'light' ? 7 : 2)
    if (intent.goal) addPointer(game, Object.assign(place, intent.goal, { z: Position.z[hero] }), 0)
    for (const { mesh, vertices, count } of batches) {
      showMesh(mesh, game, game.camera.focus, count * 6)
      if (count > 0) mesh.geometry.getBuffer('aPosition').setDataWithSize(vertices, count * QUAD_FLOATS, true)
    }
  }
}
