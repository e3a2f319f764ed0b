// A flight down an endless valley, with y up and three.js. nearlands says what to draw, and never touches the scene.
import { addComponent, addEntity, createWorld } from 'bitecs'
import {
  addCluster,
  addDetector,
  addGrid,
  addTerrainPatch,
  addViewer,
  attachNearlands,
  defineKind,
  type GridCell,
  progressOf,
  updateNearlands,
  Viewpoint,
} from 'nearlands'
import { createBuilder } from 'nearlands/worker'
import * as THREE from 'three'
import { Ground } from './ground.js'
import { treeMeshes, updateTrees } from './trees.js'
import { CELL, riverAt } from './valley.js'
import type { Cell, Jobs } from './worker.js'

const REACH = 1800

const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true })
document.body.append(renderer.domElement)
const camera = new THREE.PerspectiveCamera(50, 1, 5, REACH)
const scene = new THREE.Scene()
scene.fog = new THREE.Fog('#d5e2ea', 200, REACH)
const sun = new THREE.DirectionalLight('white', 3.2)
sun.position.set(-0.75, 0.52, 0.4)
const water = new THREE.Mesh(
  new THREE.CircleGeometry(REACH).rotateX(-Math.PI / 2),
  new THREE.MeshBasicMaterial({ color: '#3f8fb0', transparent: true, opacity: 0.8 }),
)
scene.add(sun, new THREE.AmbientLight('white', 1.3), water, ...treeMeshes)

// #region world
const Position = { x: new Float64Array(10_000), y: new Float64Array(10_000), z: new Float64Array(10_000) }
let time = 0
const world = attachNearlands(createWorld(), { position: Position, up: 'y', now: () => time })

const builder = createBuilder<Jobs>(() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }))
const grounds = new Map<number, Ground>()

defineKind<Cell, GridCell>(world, 'cell', {
  load: ({ data }, signal) => builder.run('cell', data, { signal }),
  spawn(eid, _cell, { terrain, colours, trees }) {
    addCluster(world, trees, { owner: eid })
    const ground = new Ground(addTerrainPatch(world, terrain, { owner: eid }), terrain, colours)
    grounds.set(eid, ground)
    scene.add(ground)
  },
  despawn(eid) {
    grounds.get(eid)?.destroy()
    grounds.delete(eid)
  },
})
addGrid(world, { kind: 'cell', cellSize: CELL })

const player = addEntity(world)
addComponent(world, player, Position)
const detector = addDetector(world, { follow: player, radius: REACH * 0.7, offset: { z: -REACH * 0.45 } })
const viewpoint = new Viewpoint()
addViewer(world, viewpoint, { pixelError: 2 })
// #endregion

function fly(z: number): void {
  camera.position.set(riverAt(z) * 0.7, 115, z)
  camera.lookAt(riverAt(z - 500) * 0.5, 45, z - 500)
  water.position.z = Position.z[player] = z
  Position.x[player] = camera.position.x
}

function resize(): void {
  renderer.setSize(innerWidth, innerHeight)
  camera.aspect = innerWidth / innerHeight
  camera.updateProjectionMatrix()
}
addEventListener('resize', resize)
resize()

const output = document.querySelector('output')
function showStatus(): void {
  const { done, spawned, wanted } = progressOf(world, detector)
  const patches = done ? `${grounds.size} patches` : `loading ${spawned} of ${wanted}`
  const trees = treeMeshes.map(({ count }) => count).join(' + ')
  output?.replaceChildren(`${patches} · ${trees} trees · ${renderer.info.render.triangles} triangles`)
}

// #region frame
const viewProjection = new THREE.Matrix4()

renderer.setAnimationLoop((now) => {
  time = now
  fly(-0.04 * time)
  camera.updateMatrixWorld()
  viewProjection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
  viewpoint.set(viewProjection.elements, innerHeight)

  updateNearlands(world)
  for (const ground of grounds.values()) ground.update(world)
  updateTrees(world)
  renderer.render(scene, camera)
  showStatus()
})
// #endregion
