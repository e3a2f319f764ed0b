// #region land
import RAPIER from '@dimforge/rapier3d-compat'
import { addEntity, createWorld } from 'bitecs'
import { Level } from 'level'
import * as lands from 'nearlands'
import { attachRapier } from 'nearlands/rapier'
import { attachStore } from 'nearlands/store'
import * as view from 'nearlands/three'
import * as THREE from 'three'

const renderer = new THREE.WebGLRenderer({ antialias: true })
renderer.setSize(innerWidth, innerHeight)
document.body.append(renderer.domElement)
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.5, 8000)
camera.position.y = 30
const sun = new THREE.DirectionalLight('white', 2.2)
sun.position.set(-1, 1, 0.6)
const scene = new THREE.Scene()
scene.add(sun, new THREE.HemisphereLight('lightblue', 'olive', 1.2))
scene.background = new THREE.Color('lightblue')
scene.fog = new THREE.Fog('lightblue', 50, 4000)

const Position = { x: [] as number[], y: [] as number[], z: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position, up: 'y' })
await attachStore(world, new Level('hills'))
scene.add(view.attachThree(world, renderer))
view.addCamera(world, camera)

function hillAt(x: number, z: number): number {
  const mountains = 260 * Math.sin(x / 700) * Math.sin(z / 600)
  const hills = 14 * Math.sin(x / 90) * Math.cos(z / 70) + 8 * Math.sin(z / 110)
  return mountains + hills
}

function heights({ origin, spacing, samples }: lands.GridRequest): Float32Array {
  const grid = new Float32Array(samples * samples)
  for (let row = 0; row < samples; row++) {
    for (let column = 0; column < samples; column++) {
      grid[row * samples + column] = hillAt(origin.x + column * spacing, origin.z + row * spacing)
    }
  }
  return grid
}

const land = lands.addLandscape(world, { heights, reach: 5000 })
const soil = lands.addGroundTexture(world, land, { name: 'soil', spacing: 0.5 })
view.showLandscape(world, land, new THREE.MeshLambertMaterial(), {
  weights: soil,
  layers: [{ color: '#6f9644' }, { color: '#b99a68' }, { color: 'grey', slope: [27, 90] }],
})

// The later steps add their systems to this list.
const systems: ((seconds: number) => void)[] = []
const timer = new THREE.Timer()
renderer.setAnimationLoop(() => {
  timer.update()
  const seconds = Math.min(timer.getDelta(), 0.1)
  for (const system of systems) system(seconds)
  view.syncCameras(world)
  lands.updateNearlands(world)
  view.syncObjects(world)
  renderer.render(scene, camera)
})
// #endregion

// #region forest
/** A coloured shape, whose middle is at a height. */
function part(geometry: THREE.BufferGeometry, y: number, color: string): THREE.Mesh {
  geometry.translate(0, y, 0)
  return new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ color }))
}

lands.addScatter(world, land, {
  batch: 'pine',
  box: [-3, -1, -3, 3, 13, 3],
  density: 0.004,
  slope: [0, 25],
  lodDistances: [150, 900, 3000],
  lodKeep: [1, 1, 1 / 4],
  lodFade: 0.2,
})

const pine = new THREE.Group()
pine.add(part(new THREE.CylinderGeometry(0.3, 0.4, 5), 1.5, '#5a3e28'))
pine.add(part(new THREE.ConeGeometry(3, 7), 6.5, '#2f5d34'))
pine.add(part(new THREE.ConeGeometry(2, 5), 10, '#3b7040'))
const picture = view.impostorOf(renderer, pine)
const wind = { direction: { x: 1, z: 0 }, strength: 0.04 }
view.showBatch(world, 'pine', [pine, picture, picture], { wind })
// #endregion

// #region road
const road: lands.Vector[] = []
for (let z = 40; z > -4000; z -= 20) {
  const x = 30 * Math.sin(-z / 100)
  road.push({ x, y: hillAt(x, z), z })
}
lands.addStamp(world, land, { points: road, width: 16, clear: true })
lands.addStamp(world, land, { points: road, width: 4, falloff: 1, heights: 'keep', paint: { soil: [255, 0, 0, 0] } })
// #endregion

// #region village
lands.addProps(world, { kind: 'house', box: [-4.3, -1, -4.3, 4.3, 7, 4.3], lodDistances: [4000], on: land })

const house = new THREE.Group()
house.add(part(new THREE.BoxGeometry(7, 5, 7), 1.5, 'wheat'))
house.add(part(new THREE.ConeGeometry(6, 3, 4).rotateY(Math.PI / 4), 5.5, 'sienna'))
view.showBatch(world, 'house', [house])

for (let i = 3; i < 11; i++) {
  const side = i % 2 === 0 ? -1 : 1
  const plot = { x: road[i].x + side * 14, y: road[i].y, z: road[i].z }
  lands.addStamp(world, land, { points: [plot], width: 14, falloff: 6, clear: true })
  // With `on: land`, an object's y is its height above the ground.
  lands.addObjects(world, [{ key: `house ${i}`, kind: 'house', x: plot.x, y: 0, z: plot.z }])
}
// #endregion

// #region walk
await RAPIER.init()
const physics = new RAPIER.World({ x: 0, y: -9.8, z: 0 })
attachRapier(world, physics, {
  rapier: RAPIER,
  landscape: land,
  plants: { pine: () => RAPIER.ColliderDesc.cylinder(4, 0.4) },
  props: { house: () => RAPIER.ColliderDesc.cuboid(3.5, 4, 3.5) },
})

const player = addEntity(world)
Position.x[player] = 0
Position.y[player] = 2
Position.z[player] = 0
view.bindObject(world, player, part(new THREE.CapsuleGeometry(0.3, 1), 0, 'tomato'))
const surroundings = lands.addDetector(world, { follow: player, radius: 40, kinds: ['colliders'] })
// Ground that rises lifts a body, but not a collider that has none.
const body = physics.createRigidBody(RAPIER.RigidBodyDesc.kinematicPositionBased().setTranslation(0, 2, 0))
const capsule = physics.createCollider(RAPIER.ColliderDesc.capsule(0.5, 0.3), body)
const controller = physics.createCharacterController(0.03)

const keys = new Set<string>()
addEventListener('keydown', (event) => keys.add(event.code))
addEventListener('keyup', (event) => keys.delete(event.code))
addEventListener('blur', () => keys.clear())

/** In metres a second. */
const SPEED = 8
let hasGround = false

function walk(seconds: number): void {
  if (!hasGround) hasGround = lands.progressOf(world, surroundings).done
  if (!hasGround) return
  physics.step()

  const step = SPEED * seconds
  const move = { x: 0, y: -step / 2, z: 0 }
  if (keys.has('ArrowLeft')) move.x -= step
  if (keys.has('ArrowRight')) move.x += step
  if (keys.has('ArrowUp')) move.z -= step
  if (keys.has('ArrowDown')) move.z += step
  controller.computeColliderMovement(capsule, move)
  const moved = controller.computedMovement()

  const { x, y, z } = body.translation()
  body.setNextKinematicTranslation({ x: x + moved.x, y: y + moved.y, z: z + moved.z })
  Position.x[player] = x
  Position.y[player] = y
  Position.z[player] = z
  camera.position.set(x, y + 4, z + 10)
}

systems.push(walk)
// #endregion

// #region change
function fell(): void {
  const trees = lands.findPlants(world, { at: body.translation(), radius: 3, limit: 1 })
  for (const tree of trees) lands.removePlant(world, tree)
}

function dig(): void {
  const { x, z } = body.translation()
  const ahead = [x - 1, 0, z - 3, x + 1, 0, z - 1]
  lands.editLandscape(world, land, ahead, (height) => height - 0.4)
}

addEventListener('keydown', (event) => {
  if (event.code === 'KeyE') fell()
  if (event.code === 'KeyQ') dig()
})
// #endregion
