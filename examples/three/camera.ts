// The camera circles the figure, or flies on by itself. A drag turns it, and the wheel takes it out and in.
import type { World } from 'bitecs'
import { heightAt, type Vector } from 'nearlands'
import { MathUtils, PerspectiveCamera } from 'three'

const address = new URLSearchParams(location.search)
const asked = (name: string, otherwise: number): number => Number(address.get(name)) || otherwise
const FLIGHT_SPEED = 60

export const camera = new PerspectiveCamera(55, 1, 0.5, 70_000)
let pitch = asked('pitch', -0.12)
camera.rotation.set(pitch, asked('turn', 0.25), 0, 'YXZ')
let distance = asked('distance', 7)

addEventListener('wheel', ({ deltaY }) => {
  distance = MathUtils.clamp(distance * 1.002 ** deltaY, 3, 6000)
})
addEventListener('pointermove', ({ buttons, shiftKey, movementX, movementY }) => {
  if (!buttons || shiftKey) return
  camera.rotation.y -= movementX * 0.004
  pitch = MathUtils.clamp(pitch - movementY * 0.004, -1.5, 0.6)
})

export const groundUnder = (world: World, x: number, z: number): number => Math.max(heightAt(world, { x, z }) || 0, 0)

/** A nearer plane would leave too little depth for the far shores. */
function keepClear(world: World): void {
  const ground = groundUnder(world, camera.position.x, camera.position.z)
  camera.position.y = Math.max(camera.position.y, ground + 1.2)
  camera.near = MathUtils.clamp(Math.round((camera.position.y - ground) / 20), 0.5, 20)
  camera.updateProjectionMatrix()
}

/** The highest pitch at which the camera looks over all ground between it and the figure. */
function pitchOverGround(world: World, { x, y, z }: Vector): number {
  let highest = 0.6
  for (let step = 1; step <= 6; step++) {
    const away = (distance * step) / 6
    const ground = groundUnder(world, x + Math.sin(camera.rotation.y) * away, z + Math.cos(camera.rotation.y) * away)
    highest = Math.min(highest, -Math.atan2(ground - y - 0.6 + (step / 6) * 0.8, away))
  }
  return highest
}

export function follow(world: World, figure: Vector): void {
  camera.rotation.x = Math.min(pitch, pitchOverGround(world, figure))
  camera.position.set(figure.x, figure.y + 1.2, figure.z)
  camera.translateZ(distance)
  keepClear(world)
}

export function fly(world: World, seconds: number): void {
  const { position, rotation } = camera
  rotation.x = pitch
  const [alongX, alongZ] = [-Math.sin(rotation.y) * FLIGHT_SPEED, -Math.cos(rotation.y) * FLIGHT_SPEED]
  const ahead = groundUnder(world, position.x + alongX * 3, position.z + alongZ * 3)
  position.x += alongX * seconds
  position.z += alongZ * seconds
  position.y += (ahead + 140 + distance - position.y) * Math.min(seconds, 1)
  keepClear(world)
}
