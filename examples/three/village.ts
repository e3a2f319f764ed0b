// Villages along the road. A house is one object, which is drawn from afar, can be picked, and is solid nearby.
import type { World } from 'bitecs'
import { addObjects, addProps, addStamp, type Vector } from 'nearlands'
import { showBatch } from 'nearlands/three'
import { BoxGeometry, type BufferGeometry, CylinderGeometry, Mesh, MeshLambertMaterial, Vector3 } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { coloured } from './coloured.js'
import { heightOf } from './relief.js'
import { points, START } from './road.js'

const block = (width: number, height: number, depth: number, colour: string): BufferGeometry =>
  coloured(new BoxGeometry(width, height, depth), colour)

/** A prism that lies along x, with one edge up. */
const gable = (length: number, radius: number, colour: string): BufferGeometry =>
  coloured(new CylinderGeometry(radius, radius, length, 3).rotateZ(Math.PI / 2).rotateX(-Math.PI / 2), colour).scale(
    1,
    0.6,
    1,
  )

function houseShape(): BufferGeometry {
  const parts = [
    block(8.3, 1.6, 6.3, '#7d7a73').translate(0, -0.2, 0),
    block(8, 3.4, 6, '#f0e4c8').translate(0, 2, 0),
    gable(8, 3.45, '#6b4a30').translate(0, 4.7, 0),
    block(1.3, 2.2, 0.2, '#54361f').translate(0, 1.5, 3.1),
    block(0.8, 2.4, 0.8, '#8a8178').translate(2.2, 6.2, -0.9),
  ]
  for (const side of [-1, 1]) {
    parts.push(
      block(9.2, 0.25, 4.9, '#b5472e')
        .rotateX(side * 0.8)
        .translate(0, 5.25, side * 1.68),
    )
    for (const x of [-2.5, 2.5]) parts.push(block(1.2, 1.1, 0.2, '#33506b').translate(x, 2.2, side * 3))
    for (const x of [-3.95, 3.95]) parts.push(block(0.3, 3.4, 0.3, '#54361f').translate(x, 2, side * 2.95))
    parts.push(block(0.2, 1.1, 1.6, '#33506b').translate(side * 4, 2.2, 0))
  }
  const shape = mergeGeometries(parts).toNonIndexed()
  shape.computeVertexNormals()
  return shape
}

export function showHouses(world: World): void {
  showBatch(world, 'house', [new Mesh(houseShape(), new MeshLambertMaterial({ vertexColors: true }))])
}

let housesBuilt = 0

export function addHouses(world: World, land: number): void {
  addProps<{ turn: number }>(world, {
    kind: 'house',
    box: [-4.6, -1, -3.5, 4.6, 7.4, 3.5],
    lodDistances: [8000],
    on: land,
    pose: ({ data }) => ({ turn: data.turn }),
  })
}

/** It levels a plot, and turns the door to a point. The object's height is 0, since that counts from the ground. */
export function build(world: World, land: number, plot: Vector, facing: Vector): void {
  const key = `house ${++housesBuilt}`
  const turn = Math.atan2(facing.x - plot.x, facing.z - plot.z)
  addStamp(world, land, { points: [plot], width: 12, falloff: 12, clear: ['pine'] })
  addStamp(world, land, {
    points: [plot],
    width: 10,
    falloff: 3,
    heights: 'keep',
    clear: true,
    paint: { soil: [255, 0, 0, 0] },
  })
  addObjects(world, [{ key, kind: 'house', x: plot.x, y: 0, z: plot.z, data: { turn } }])
}

/** The first lies just ahead of the figure. */
export function addVillages(world: World, land: number): void {
  const first = points.indexOf(START) + 3
  for (let at = first % 110; at < points.length - 1; at++) {
    if ((at - first + 1100) % 110 > 20) continue
    const along = new Vector3().subVectors(points[at + 1], points[at]).setY(0)
    for (const side of [-1, 1]) {
      const offset = new Vector3(along.z, 0, -along.x).setLength(side * (12 + (at % 3) * 1.5))
      const plot = offset.add(points[at])
      // On a steep bank the plot would be a cliff.
      if (Math.abs(heightOf(plot.x, plot.z, 1) - plot.y) < 7) build(world, land, plot, points[at])
    }
  }
}
