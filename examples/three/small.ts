import { createWorld } from 'bitecs'
import { addLandscape, addScatter, attachNearlands, type GridRequest, updateNearlands } from 'nearlands'
import { addCamera, attachThree, showBatch, showLandscape, syncCameras, syncObjects } from 'nearlands/three'
import * as THREE from 'three'

// Plain three.js: a renderer, a camera, and a sun that casts shadows.
const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true })
renderer.setSize(innerWidth, innerHeight)
renderer.shadowMap.enabled = true
document.body.append(renderer.domElement)
const camera = new THREE.PerspectiveCamera(60, innerWidth / innerHeight, 1, 20_000)
camera.rotation.x = -0.25
const sun = new THREE.DirectionalLight('white', 3)
sun.castShadow = true
sun.shadow.camera = new THREE.OrthographicCamera(-200, 200, 200, -200, 0.5, 1000)
const scene = new THREE.Scene()
scene.add(sun, sun.target, new THREE.AmbientLight())

// The sun counts as a camera too, so that trees off the screen cast their shadows.
const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, up: 'y' })
scene.add(attachThree(world, renderer))
addCamera(world, camera)
addCamera(world, sun)

// The land asks for square grids of heights, row by row.
function heights({ origin, spacing, samples }: GridRequest): Float32Array {
  const grid = new Float32Array(samples * samples)
  for (let row = 0; row < samples; row++) {
    for (let column = 0; column < samples; column++) {
      const x = origin.x + column * spacing
      const z = origin.z + row * spacing
      grid[row * samples + column] = 150 * Math.sin(x / 700) * Math.cos(z / 900) + 9 * Math.sin(z / 60)
    }
  }
  return grid
}
const land = addLandscape(world, { heights })
showLandscape(world, land, new THREE.MeshLambertMaterial({ color: '#7a9a48' }))

// The pines have three models, which reach to 200, 800 and 3,000 m.
addScatter(world, land, {
  batch: 'pine',
  box: [-3, 0, -3, 3, 12, 3],
  density: 0.004,
  scale: [0.7, 1.5],
  lodDistances: [200, 800, 3000],
  lodKeep: [1, 1, 1 / 4],
  lodFade: 0.2,
})
const needles = new THREE.MeshLambertMaterial({ color: '#2f5d34' })
function pineWith(sides: number): THREE.Mesh {
  return new THREE.Mesh(new THREE.ConeGeometry(3, 12, sides).translate(0, 6, 0), needles)
}
showBatch(world, 'pine', [pineWith(12), pineWith(6), pineWith(3)])

renderer.setAnimationLoop((ms) => {
  const z = -ms * 0.03
  camera.position.set(0, 70, z)
  sun.position.set(-300, 300, z - 50)
  sun.target.position.set(0, 0, z - 150)
  syncCameras(world)
  updateNearlands(world)
  syncObjects(world)
  renderer.render(scene, camera)
})
