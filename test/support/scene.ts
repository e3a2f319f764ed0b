import { query } from 'bitecs'
import { addDetector, addObjects, defineKind, objectOf, Spawned } from 'nearlands'
import { createManualLoader, createTestWorld } from 'nearlands/testing'

/** A test world with a player at the origin, whose detector has a radius of 100, and kinds that log their hooks. */
export function createScene(options = {}, detectorOptions = {}) {
  const kit = createTestWorld({ cache: { max: 0 }, ...options })
  const { world } = kit
  const log = []
  const player = kit.addEntityAt({ x: 0, y: 0 })
  const detector = addDetector(world, { follow: player, radius: 100, ...detectorOptions })
  return {
    ...kit,
    log,
    player,
    detector,
    loader: createManualLoader(),
    define: (name, hooks = {}) =>
      defineKind(world, name, {
        spawn: (_eid, { key }) => log.push(`spawn ${key}`),
        despawn: (_eid, { key }) => log.push(`despawn ${key}`),
        release: (asset) => log.push(`release ${asset}`),
        ...hooks,
      }),
    /** Points along x, by key. */
    place: (kind, places) =>
      addObjects(
        world,
        Object.entries(places).map(([key, x]) => ({ key, kind, x, y: 0 })),
      ),
    goTo(x, ms) {
      kit.moveTo(player, { x, y: 0 })
      return kit.step(ms)
    },
    spawned: () => Array.from(query(world, [Spawned]), (eid) => objectOf(world, eid).key).sort(),
    messages: () => kit.errors.map((error) => error.message),
  }
}

export const fail = (message) => () => {
  throw new Error(message)
}
