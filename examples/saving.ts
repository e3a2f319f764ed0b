// What the player changed outlives a despawn, and the end of the game.
import { createWorld, type World } from 'bitecs'
import {
  addDetector,
  addObjects,
  attachNearlands,
  defineKind,
  destroyObject,
  entityOf,
  loadState,
  progressOf,
  saveState,
  updateNearlands,
} from 'nearlands'

const Position: { x: number[]; y: number[] } = { x: [], y: [] }
const Chest: { gold: number[] } = { gold: [] }

// #region kind
interface Model {
  name: string
}
interface ChestData {
  gold: number
}
interface SavedChest {
  left: number
}

function defineChest(world: World): void {
  defineKind<Model, ChestData, SavedChest>(world, 'chest', {
    load: async () => ({ name: 'oak chest' }),
    spawn(eid, object, model, saved) {
      Chest.gold[eid] = saved?.left ?? object.data.gold
      console.log(`${object.key}: ${model.name} with ${Chest.gold[eid]} gold`)
    },
    // Undefined means unchanged, so an untouched chest takes no room in the save.
    save: (eid, object) => (Chest.gold[eid] === object.data.gold ? undefined : { left: Chest.gold[eid] }),
  })
}
// #endregion

// #region load
async function startGame(file?: string): Promise<World> {
  const world = attachNearlands(createWorld(), { position: Position })
  if (file) loadState(world, JSON.parse(file)) // before anything spawns
  defineChest(world)
  defineKind(world, '*', { spawn: (_eid, object) => console.log(`${object.key}: ${object.kind}`) })
  addObjects(world, [
    { key: 'chest-1', kind: 'chest', x: 10, y: 0, data: { gold: 50 } },
    { key: 'rock-1', kind: 'rock', x: 5, y: 0 },
  ])
  const detector = addDetector(world, { at: { x: 0, y: 0 }, radius: 100 })
  while (!progressOf(world, detector).done) {
    updateNearlands(world)
    await new Promise((resolve) => setTimeout(resolve, 16))
  }
  return world
}
// #endregion

const world = await startGame()

// #region change
const chest = entityOf(world, 'chest-1')
if (chest !== undefined) Chest.gold[chest] -= 30
destroyObject(world, 'rock-1') // for good, even when its key is added again
addObjects(world, [{ key: 'drop-1', kind: 'sword', x: 2, y: 0, persistent: true }]) // saved whole

const file = JSON.stringify(saveState(world))
// #endregion

console.log(file)
await startGame(file)
