// A Rapier world on streamed ground.
import RAPIER from '@dimforge/rapier3d-compat'
import { addDetector, addLandscape } from 'nearlands'
import { attachRapier } from 'nearlands/rapier'
import { createTestWorld } from 'nearlands/testing'
import { sourceOf } from './landscape.ts'

await RAPIER.init()

export { RAPIER }

/** `u` and `v` run along the ground, and `h` up. */
export async function createField({ up = 'y', heightAt = () => 0, at = [0, 0], land = {}, ...options } = {}) {
  const kit = createTestWorld({ up, cache: { max: 0 } })
  const { world } = kit
  const point = (u, v, h = 0) => (up === 'z' ? { x: u, y: v, z: h } : { x: u, y: h, z: v })
  const landscape = addLandscape(world, { heights: sourceOf(heightAt), ...land })
  const player = kit.addEntityAt(point(...at))
  addDetector(world, { follow: player, size: [100, 100], kinds: ['colliders'] })
  const field = {
    ...kit,
    point,
    landscape,
    player,
    physics: new RAPIER.World(point(0, 0, -9.8)),
    attach: () => attachRapier(world, field.physics, { rapier: RAPIER, landscape, ...options }),
    box: (u0, v0, u1, v1) => [point(u0, v0), point(u1, v1)].flatMap(({ x, y, z }) => [x, y, z]),
    addBody(shape, u, v, h, desc = RAPIER.RigidBodyDesc.dynamic()) {
      const { x, y, z } = point(u, v, h)
      const body = field.physics.createRigidBody(desc.setTranslation(x, y, z))
      field.physics.createCollider(shape, body)
      return body
    },
    async run(frames, each = () => {}) {
      for (let frame = 0; frame < frames; frame++) {
        await kit.step(1000 / 60)
        field.physics.step()
        each()
      }
    },
  }
  field.colliders = field.attach()
  await kit.settle()
  return field
}
