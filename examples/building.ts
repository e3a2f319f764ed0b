// A player builds two houses, and after the game has been saved and loaded, pulls one down.
import { createWorld, query, removeEntity, type World } from 'bitecs'
import * as lands from 'nearlands'

// #region build
function build(world: World, land: number, key: string, plot: lands.Vector): void {
  lands.addStamp(world, land, { key, points: [plot], width: 12, clear: true, persistent: true })
  lands.addObjects(world, [{ key, kind: 'house', x: plot.x, y: 0, z: plot.z, persistent: true }])
}

function pullDown(world: World, key: string): void {
  lands.removeObject(world, key)
  // A stamp from a save is an entity too.
  const { Stamp } = lands.componentsOf(world)
  const plot = query(world, [Stamp]).find((eid) => Stamp.key[eid] === key)
  if (plot !== undefined) removeEntity(world, plot)
}
// #endregion

function start(save?: lands.SavedState): { world: World; land: number } {
  const world = lands.attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, up: 'y' })
  if (save) lands.loadState(world, save)
  const land = lands.addLandscape(world, { heights: ({ samples }) => new Float32Array(samples * samples) })
  lands.addProps(world, { kind: 'house', box: [-4, 0, -4, 4, 7, 4], lodDistances: [2000], on: land })
  return { world, land }
}

const first = start()
build(first.world, first.land, 'west house', { x: -30, y: 2, z: 0 })
build(first.world, first.land, 'east house', { x: 30, y: 3, z: 0 })

const { world } = start(lands.saveState(first.world))
pullDown(world, 'west house')
lands.addDetector(world, { at: { x: 0, y: 0, z: 0 }, radius: 50, kinds: ['landscape'] })
while (!lands.progressOf(world).done) lands.updateNearlands(world)
for (const x of [-30, 30]) {
  const at = { x, y: 0, z: 0 }
  const houses = lands.findObjects(world, { at, radius: 10, kinds: ['house'] })
  console.log(`${houses.length} houses stand on ground that is ${lands.heightAt(world, at)} high`)
}
