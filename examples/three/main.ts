// A walk or a flight through mountains with 50 km in view.
import { createWorld, removeEntity } from 'bitecs'
import {
  addLandscape,
  attachNearlands,
  findObjects,
  type LandscapeOptions,
  removeObject,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { addCamera, attachThree, syncCameras, syncObjects } from 'nearlands/three'
import { createBuilder } from 'nearlands/worker'
import { Scene, Vector3, WebGLRenderer } from 'three'
import { camera, fly, follow, groundUnder } from './camera.js'
import { readDropped } from './dropped.js'
import { createFigure, Position } from './figure.js'
import { showGround } from './ground.js'
import { addPlants, showPlants } from './plants.js'
import { addRoad, START } from './road.js'
import { addSky, moveSky, sun } from './sky.js'
import { addTools } from './tools.js'
import { addHouses, addVillages, showHouses } from './village.js'
import type { Jobs } from './worker.js'

const renderer = new WebGLRenderer({ antialias: true })
const scene = new Scene()
const status = document.querySelector('output') as HTMLOutputElement
const message = document.querySelector('#message') as HTMLElement
renderer.shadowMap.enabled = true
document.body.prepend(renderer.domElement)
addSky(scene)

let [time, saidAt, flying] = [0, 0, false]
function say(what: unknown): void {
  message.textContent = what instanceof Error ? what.message : `${what}`
  saidAt = time
}

const world = attachNearlands(createWorld(), {
  position: Position,
  up: 'y',
  now: () => time,
  budget: { loads: 48 },
})
const builder = createBuilder<Jobs>(() => new Worker(new URL('./worker.js', import.meta.url), { type: 'module' }))
scene.add(attachThree(world, renderer))
addCamera(world, camera)
addCamera(world, sun)
showPlants(world, renderer)
showHouses(world)
const figure = createFigure(world, START)

function addGround(source: LandscapeOptions): { land: number; soil: number } {
  const land = addLandscape(world, { reach: 50_000, ...source })
  addPlants(world, land, builder)
  addHouses(world, land)
  figure.standOn(land)
  return { land, soil: showGround(world, land) }
}
const ground = addGround({ heights: (grid, signal) => builder.run('heights', grid, { signal }) })
addVillages(world, ground.land)
addRoad(world, ground.land)
addTools({ world, ground, figure, say })

async function open(file: File): Promise<void> {
  const { source, middle } = await readDropped(file)
  const houses = findObjects(world, { at: figure.place(), radius: Infinity, kinds: ['house'] })
  for (const { key } of houses) removeObject(world, key as string)
  removeEntity(world, ground.land)
  Object.assign(ground, addGround({ ...source, kind: `${file.name} at ${time}` }))
  figure.putAt(middle)
  flying = false
  say(`${file.name} is the land now.`)
}
addEventListener('dragover', (event) => event.preventDefault())
addEventListener('drop', (event) => {
  event.preventDefault()
  if (event.dataTransfer?.files[0]) open(event.dataTransfer.files[0]).catch(say)
})

const keys = new Set<string>()
addEventListener('keyup', ({ code }) => keys.delete(code))
addEventListener('blur', () => keys.clear())
addEventListener('keydown', ({ code, repeat }) => {
  keys.add(code)
  if (code !== 'Space' || repeat) return
  flying = !flying
  if (!flying) figure.putAt(camera.position)
})
const pressed = (...codes: string[]): number => +codes.some((code) => keys.has(code))

function resize(): void {
  renderer.setSize(innerWidth, innerHeight)
  camera.aspect = innerWidth / innerHeight
}
addEventListener('resize', resize)
resize()

const way = new Vector3()
renderer.setAnimationLoop((now) => {
  const seconds = Math.min((now - time) / 1000, 0.1)
  time = now
  way.set(
    pressed('KeyD', 'ArrowRight') - pressed('KeyA', 'ArrowLeft'),
    0,
    pressed('KeyS', 'ArrowDown') - pressed('KeyW', 'ArrowUp'),
  )
  way.applyAxisAngle(camera.up, camera.rotation.y).setLength(flying ? 0 : 7)
  figure.walk(way.x, way.z, seconds)
  if (flying) fly(world, seconds)
  else follow(world, figure.place())
  moveSky(camera, groundUnder(world, camera.position.x, camera.position.z))
  syncObjects(updateNearlands(syncCameras(world)))
  renderer.render(scene, camera)
  // A curtain hides the land while it takes shape under the figure.
  renderer.domElement.classList.toggle('ready', flying || figure.hasLanded())
  const { calls, triangles } = renderer.info.render
  status.value = `${streamStats(world).pending > 0 ? 'loading · ' : ''}${calls} draw calls in two passes · ${triangles.toLocaleString('en')} triangles`
  if (time > saidAt + 8000) message.textContent = ''
})
