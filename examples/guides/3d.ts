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
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 0.5, 8000).translateY(30)
const sun = new THREE.DirectionalLight('white', 2.2).translateX(-1).translateZ(0.6)
const scene = new THREE.Scene().add(sun, new THREE.HemisphereLight('lightblue', 'olive', 1.2))
scene.background = new THREE.Color('lightblue')
scene.fog = new THREE.Fog('lightblue', 50, 4000)

const Position = { x: [] as number[], y: [] as number[], z: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position, up: 'y', budget: { ms: 6 } })
await attachStore(world, new Level('hills'))
scene.add(view.attachThree(world, renderer))
view.addCamera(world, camera)

const hills = (x: number, z: number): number =>
  260 * Math.sin(x / 700) * Math.sin(z / 600) + 14 * Math.sin(x / 90) * Math.cos(z / 70) + 8 * Math.sin(z / 110)
const land = lands.addLandscape(world, {
  reach: 5000,
  heights: ({ origin: { x, z }, spacing, samples: n }) =>
    new Float32Array(n * n).map((_, i) => hills(x + (i % n) * spacing, z + Math.floor(i / n) * spacing)),
})
const soil = lands.addGroundTexture(world, land, { name: 'soil', spacing: 0.5 })
view.showLandscape(world, land, new THREE.MeshLambertMaterial(), {
  weights: soil,
  layers: [{ color: '#6f9644' }, { color: '#b99a68' }, { color: 'grey', slope: [27, 90] }],
})

const systems: (() => void)[] = []
renderer.setAnimationLoop(() => {
  for (const system of systems) system()
  view.syncObjects(lands.updateNearlands(view.syncCameras(world)))
  renderer.render(scene, camera)
})
// #endregion

// #region forest
const part = (geometry: THREE.BufferGeometry, y: number, color: string): THREE.Mesh =>
  new THREE.Mesh(geometry.translate(0, y, 0), new THREE.MeshLambertMaterial({ color }))
const pine = new THREE.Group().add(
  part(new THREE.CylinderGeometry(0.3, 0.4, 5), 1.5, '#5a3e28'),
  part(new THREE.ConeGeometry(3, 7), 6.5, '#2f5d34'),
  part(new THREE.ConeGeometry(2, 5), 10, '#3b7040'),
)
const levels = { lodDistances: [150, 900, 3000], lodKeep: [1, 1, 1 / 4], lodFade: 0.2 }
lands.addScatter(world, land, { batch: 'pine', box: [-3, -1, -3, 3, 13, 3], density: 0.004, slope: [0, 25], ...levels })
const picture = view.impostorOf(renderer, pine)
view.showBatch(world, 'pine', [pine, picture, picture], { wind: { direction: { x: 1, z: 0 }, strength: 0.04 } })
// #endregion

// #region road
const points = Array.from({ length: 200 }, (_, i) => {
  const [x, z] = [30 * Math.sin(i / 5), -i * 20]
  return { x, y: hills(x, z), z }
})
lands.addStamp(world, land, { points, width: 9, clear: true })
lands.addStamp(world, land, { points, width: 4, falloff: 1, heights: 'keep', paint: { soil: [255, 0, 0, 0] } })
// #endregion

// #region walk
await RAPIER.init()
const physics = new RAPIER.World({ x: 0, y: -9.8, z: 0 })
attachRapier(world, physics, {
  rapier: RAPIER,
  landscape: land,
  plants: { pine: () => RAPIER.ColliderDesc.cylinder(4, 0.4) },
})
const player = addEntity(world)
const body = physics.createCollider(RAPIER.ColliderDesc.capsule(0.5, 0.3).setTranslation(0, 2, 0))
const controller = physics.createCharacterController(0.03)
;[Position.x[player], Position.y[player], Position.z[player]] = [0, 2, 0]
view.bindObject(world, player, part(new THREE.CapsuleGeometry(0.3, 1), 0, 'tomato'))
const ground = lands.addDetector(world, { follow: player, radius: 40, kinds: ['colliders'] })

const keys: Record<string, number> = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0 }
window.onkeydown = window.onkeyup = ({ code, type }) => Object.assign(keys, { [code]: +(type === 'keydown') })
const timer = new THREE.Timer()
let landed = false
systems.push(() => {
  const step = Math.min(timer.update().getDelta(), 0.1) * 8
  landed ||= lands.progressOf(world, ground).done
  if (!landed) return
  physics.step()
  const move = { x: keys.ArrowRight - keys.ArrowLeft, y: -0.5, z: keys.ArrowDown - keys.ArrowUp }
  controller.computeColliderMovement(body, new THREE.Vector3().copy(move).multiplyScalar(step))
  const at = new THREE.Vector3().copy(body.translation()).add(controller.computedMovement())
  body.setTranslation(at)
  ;[Position.x[player], Position.y[player], Position.z[player]] = at
  camera.position.set(at.x, at.y + 4, at.z + 10)
})
// #endregion

// #region change
addEventListener('keydown', ({ code }) => {
  const at = body.translation()
  const [tree] = lands.findPlants(world, { at, radius: 3, limit: 1 })
  if (code === 'KeyE' && tree) lands.removePlant(world, tree)
  if (code === 'KeyQ') lands.editLandscape(world, land, [at.x - 1, 0, at.z - 3, at.x + 1, 0, at.z - 1], (y) => y - 0.4)
})
// #endregion
