// Endless ground with no camera at all: a detector keeps it loaded, a spade digs a bowl, and Rapier rolls balls into it.
import RAPIER from '@dimforge/rapier3d-compat'
import { createWorld } from 'bitecs'
import {
  addDetector,
  addLandscape,
  addScatter,
  attachNearlands,
  editLandscape,
  findPlants,
  type GridRequest,
  heightAt,
  heightfieldOf,
  observeChanges,
  progressOf,
  removePlant,
  saveState,
  updateNearlands,
} from 'nearlands'

const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, up: 'y' })

// #region add
function hillAt(x: number, z: number): number {
  return 40 * Math.sin(x / 900) + 0.2 * Math.cos(z / 7)
}

function heights({ origin, spacing, samples }: GridRequest): Float32Array {
  const grid = new Float32Array(samples * samples)
  for (let row = 0; row < samples; row++) {
    for (let column = 0; column < samples; column++) {
      grid[row * samples + column] = hillAt(origin.x + column * spacing, origin.z + row * spacing)
    }
  }
  return grid
}

const land = addLandscape(world, { heights })
// #endregion

// #region detector
const detector = addDetector(world, { at: { x: 0, y: 0, z: 0 }, radius: 50, kinds: ['landscape'] })
while (!progressOf(world, detector).done) updateNearlands(world)
console.log(`the ground is ${heightAt(world, { x: 0, z: 0 }).toFixed(1)} high`)
// #endregion

// #region changes
observeChanges(world, ({ type, box }) => {
  if (type === 'heights') console.log(`the ground has changed from x = ${box[0]} to ${box[3]}`)
})
// #endregion

// #region edit
const area = [-20, 0, -20, 20, 0, 20]
await editLandscape(world, land, area, (height, { x, z }) => {
  const depth = 8 - (x * x + z * z) / 50
  return depth > 0 ? height - depth : height
})
console.log(`after digging it is ${heightAt(world, { x: 0, z: 0 }).toFixed(1)}`)
// #endregion

await RAPIER.init()
const physics = new RAPIER.World({ x: 0, y: -9.81, z: 0 })

// #region physics
const field = await heightfieldOf(world, land, area)
physics.createCollider(
  RAPIER.ColliderDesc.heightfield(field.rows, field.columns, field.heights, field.scale)
    .setTranslation(field.position.x, field.position.y, field.position.z)
    .setRotation(field.rotation),
)
// #endregion

const balls = [-12, 3, 9].map((x) => {
  const body = physics.createRigidBody(
    RAPIER.RigidBodyDesc.dynamic()
      .setTranslation(x, 5, x / 2)
      .setAngularDamping(2),
  )
  physics.createCollider(RAPIER.ColliderDesc.ball(0.5), body)
  return body
})
for (let step = 0; step < 3000; step++) physics.step()
for (const ball of balls) {
  const place = ball.translation()
  console.log(`a ball rests ${(place.y - heightAt(world, place)).toFixed(1)} above the ground`)
}

// #region scatter
addScatter(world, land, {
  batch: 'pine',
  box: [-2, 0, -2, 2, 12, 2],
  density: 0.02,
  slope: [0, 30],
  lodDistances: [100, 600, 3000],
  lodKeep: [1, 1, 1 / 8],
  lodFade: 0.2,
})
const forester = addDetector(world, { at: { x: 0, y: 0, z: 0 }, radius: 200, kinds: ['pine'] })
while (!progressOf(world, forester).done) updateNearlands(world)

const [nearest] = findPlants(world, { at: { x: 0, z: 0 }, radius: 50 })
removePlant(world, nearest)
// #endregion
console.log(`the save names ${saveState(world).scatters?.[0].removed.length} felled pine`)
