// A flight over mountains with 50 km in view. A click digs, and a dropped heightmap becomes the land.
import { createWorld, removeEntity } from 'bitecs'
import {
  addLandscape,
  addScatter,
  attachNearlands,
  editLandscape,
  type LandscapeOptions,
  raycastTerrain,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { heightmapSource, readHeightmap } from 'nearlands/formats'
import { addCamera, attachThree, showBatch, showLandscape, syncCameras, syncObjects } from 'nearlands/three'
import { createBuilder } from 'nearlands/worker'
import { MathUtils, MeshLambertMaterial, Raycaster, Scene, Vector2, WebGLRenderer } from 'three'
import { camera, fly } from './flight.js'
import { colouring, TREE_LINE, woodsAt } from './ground.js'
import { addSky, moveSky, sun } from './sky.js'
import { PINE, pines } from './trees.js'
import type { Jobs } from './worker.js'

const CRATER = 30
const renderer = new WebGLRenderer({ antialias: true })
const scene = new Scene()
const status = document.querySelector('output') as HTMLOutputElement
const message = document.querySelector('#message') as HTMLElement
const say = (error: unknown): void => message.replaceChildren(error instanceof Error ? error.message : `${error}`)
renderer.shadowMap.enabled = true
document.body.prepend(renderer.domElement)
addSky(scene)

let time = 0
const position = { x: [], y: [], z: [] }
const world = attachNearlands(createWorld(), { position, up: 'y', now: () => time, budget: { loads: 48 } })
const builder = createBuilder<Jobs>(() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }))
scene.add(attachThree(world, renderer))
addCamera(world, camera)
addCamera(world, sun)
showBatch(world, 'pine', pines)

function addLand(source: LandscapeOptions): number {
  const added = addLandscape(world, { reach: 50_000, ...source })
  showLandscape(world, added, new MeshLambertMaterial(), colouring)
  addScatter(world, added, {
    batch: 'pine',
    ...PINE,
    density: 0.007,
    slope: [0, 38],
    height: [8, TREE_LINE],
    scale: [0.7, 1.5],
    mask: woodsAt,
    builder,
  })
  return added
}
let land = addLand({ heights: (grid, signal) => builder.run('heights', grid, { signal }), spacing: 2 })

let pressed = new Vector2()
addEventListener('pointerdown', ({ x, y }) => {
  pressed = new Vector2(x, y)
})
addEventListener('click', ({ x, y }) => {
  const picker = new Raycaster()
  picker.setFromCamera(new Vector2((x / innerWidth) * 2 - 1, 1 - (y / innerHeight) * 2), camera)
  const hit =
    pressed.distanceTo(new Vector2(x, y)) < 5 && raycastTerrain(world, picker.ray.origin, picker.ray.direction)
  if (!hit) return
  const box = [hit.x - CRATER, 0, hit.z - CRATER, hit.x + CRATER, 0, hit.z + CRATER]
  editLandscape(
    world,
    land,
    box,
    (height, point) =>
      height - 22 * (1 - MathUtils.smoothstep(Math.hypot(point.x - hit.x, point.z - hit.z), 0, CRATER)),
  ).catch(say)
})

async function open(file: File): Promise<void> {
  const map = await readHeightmap(await file.arrayBuffer(), { name: file.name })
  let [lowest, highest] = [Infinity, -Infinity]
  for (const height of map.heights)
    if (!Number.isNaN(height)) [lowest, highest] = [Math.min(lowest, height), Math.max(highest, height)]
  // A plain picture has no units, so it gets cells of 20 m and the height of these mountains.
  const scale = map.cellSize
    ? {}
    : {
        spacing: 20,
        heightScale: 1500 / (highest - lowest || 1),
        origin: { x: 0, y: (-1500 * lowest) / (highest - lowest || 1), z: 0 },
      }
  const source = heightmapSource(map, { ...scale, up: 'y' })
  removeEntity(world, land)
  land = addLand({ ...source, kind: `${file.name} at ${time}` })
  camera.position.set(map.width * source.spacing * 0.5, 0, map.height * source.spacing * 0.85)
  say([file.name, ...map.warnings].join('. '))
}
addEventListener('dragover', (event) => event.preventDefault())
addEventListener('drop', (event) => {
  event.preventDefault()
  if (event.dataTransfer?.files[0]) open(event.dataTransfer.files[0]).catch(say)
})

function resize(): void {
  renderer.setSize(innerWidth, innerHeight)
  camera.aspect = innerWidth / innerHeight
  camera.updateProjectionMatrix()
}
addEventListener('resize', resize)
resize()

renderer.setAnimationLoop((now) => {
  moveSky(camera, fly(world, Math.min((now - time) / 1000, 0.1)))
  time = now
  syncObjects(updateNearlands(syncCameras(world)))
  renderer.render(scene, camera)
  const { calls, triangles } = renderer.info.render
  status.value = `${streamStats(world).pending > 0 ? 'loading · ' : ''}${calls} draw calls in two passes · ${triangles.toLocaleString('en')} triangles`
})
