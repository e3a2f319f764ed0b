import { createWorld } from 'bitecs'
import { addLandscape, addScatter, attachNearlands, type GridRequest, updateNearlands } from 'nearlands'
import { addCamera, attachThree, showBatch, showLandscape, syncCameras, syncObjects } from 'nearlands/three'
import * as THREE from 'three'

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true })
renderer.setSize(innerWidth, innerHeight)
renderer.shadowMap.enabled = true
document.body.append(renderer.domElement)
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 1, 20_000).rotateX(-0.25)
const sun = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true })
Object.assign(sun.shadow.camera, { left: -200, right: 200, top: 200, bottom: -200, far: 1000 })
const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, up: 'y' })
const scene = new THREE.Scene().add(attachThree(world, renderer), sun, sun.target, new THREE.AmbientLight())
for (const eye of [camera, sun]) addCamera(world, eye)

const hills = (x: number, z: number): number => 150 * Math.sin(x / 700) * Math.cos(z / 900) + 9 * Math.sin(z / 60)
const heights = ({ origin: { x, z }, spacing, samples: n }: GridRequest): Float32Array =>
  new Float32Array(n * n).map((_, i) => hills(x + (i % n) * spacing, z + Math.floor(i / n) * spacing))
const land = addLandscape(world, { heights })
showLandscape(world, land, new THREE.MeshLambertMaterial({ color: '#7a9a48' }))

const levels = { lodDistances: [200, 800, 3000], lodKeep: [1, 1, 1 / 4], lodFade: 0.2 }
addScatter(world, land, { batch: 'pine', box: [-3, 0, -3, 3, 12, 3], density: 0.004, scale: [0.7, 1.5], ...levels })
const needles = new THREE.MeshLambertMaterial({ color: '#2f5d34' })
const pines = [12, 6, 3].map((n) => new THREE.Mesh(new THREE.ConeGeometry(3, 12, n).translate(0, 6, 0), needles))
showBatch(world, 'pine', pines)

renderer.setAnimationLoop((ms) => {
  camera.position.set(0, 70, -ms * 0.03)
  sun.target.position.set(0, 0, camera.position.z - 150)
  sun.position.set(-300, 300, 100).add(sun.target.position)
  syncObjects(updateNearlands(syncCameras(world)))
  renderer.render(scene, camera)
})
