// The camera flies on by itself. A drag turns it, the wheel climbs, and the space bar halts it.
import type { World } from 'bitecs'
import { heightAt } from 'nearlands'
import { MathUtils, PerspectiveCamera } from 'three'

const address = new URLSearchParams(location.search)
const asked = (name: string, otherwise: number): number => Number(address.get(name)) || otherwise

export const camera = new PerspectiveCamera(55, 1, 3, 70_000)
camera.position.set(asked('x', 1700), 0, asked('z', 0))
camera.rotation.set(asked('pitch', -0.12), asked('turn', -0.15), 0, 'YXZ')
let clearance = asked('height', 180)
let flying = !address.has('still')

addEventListener('wheel', ({ deltaY }) => {
  clearance = MathUtils.clamp(clearance * 1.001 ** deltaY, 6, 6000)
})
addEventListener('keydown', ({ code }) => {
  if (code === 'Space') flying = !flying
})
addEventListener('pointermove', ({ buttons, movementX, movementY }) => {
  if (!buttons) return
  camera.rotation.y += movementX * 0.003
  camera.rotation.x = MathUtils.clamp(camera.rotation.x + movementY * 0.003, -1.5, 1)
})

/** Returns the height of the ground below. */
export function fly(world: World, seconds: number): number {
  const { position, rotation } = camera
  const speed = flying ? 25 + clearance * 0.25 : 0
  const [alongX, alongZ] = [-Math.sin(rotation.y) * speed, -Math.cos(rotation.y) * speed]
  const groundIn = (time: number): number =>
    Math.max(heightAt(world, { x: position.x + alongX * time, z: position.z + alongZ * time }) || 0, 0)
  position.x += alongX * seconds
  position.z += alongZ * seconds
  const climb = Math.max(groundIn(0), groundIn(3)) + clearance - position.y
  if (Math.abs(climb) > 0.1) position.y += climb * Math.min(seconds * 2, 1)
  position.y = Math.max(position.y, groundIn(0) + 5)
  return groundIn(0)
}
