// Run it twice: the second run finds what the first one changed.
// #region store
import { createWorld } from 'bitecs'
import { Level } from 'level'
import { attachNearlands, destroyObject, savedOf, setSaved } from 'nearlands'
import { attachStore, flushStore } from 'nearlands/store'

const world = attachNearlands(createWorld(), { position: { x: [], y: [] } })
await attachStore(world, new Level(process.argv[2] ?? 'farm'))

const { wood } = (savedOf(world, 'player:ann') ?? { wood: 0 }) as { wood: number }
destroyObject(world, `tree:${wood}`)
setSaved(world, 'player:ann', { wood: wood + 1 }) // Your own data goes in the same batch.
await flushStore(world) // All so far is on disk.
// #endregion
console.log(`Ann has ${wood + 1} wood.`)
