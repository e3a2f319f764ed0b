// An endless world: each cell of a grid makes its own objects when a detector reaches it.
import { addComponent, addEntity, createWorld, removeEntity } from 'bitecs'
import {
  addDetector,
  addGrid,
  attachNearlands,
  defineKind,
  explainObject,
  type GridCell,
  type ObjectInput,
  progressOf,
  updateNearlands,
} from 'nearlands'

const Position = { x: new Float64Array(10_000), y: new Float64Array(10_000) }
const world = attachNearlands(createWorld(), { position: Position })
const nextFrame = (): Promise<void> => new Promise((resolve) => setTimeout(resolve, 16))

// #region grid
const CELL = 100

// A game might fetch `cells/${column}_${row}.json` instead. The keys must be the same on every visit.
async function treesOf({ column, row }: GridCell): Promise<ObjectInput[]> {
  return [20, 50, 80].map((along) => ({
    key: `tree:${column},${row},${along}`,
    kind: 'tree',
    x: column * CELL + along,
    y: row * CELL + along,
  }))
}

defineKind<ObjectInput[], GridCell>(world, 'cell', {
  load: (cell) => treesOf(cell.data),
  contents: (trees) => trees,
  spawn() {},
})
addGrid(world, { kind: 'cell', cellSize: CELL })
// #endregion

// #region shared-asset
// All trees share one load, and one release after the last of them has gone.
defineKind(world, 'tree', {
  assetKey: () => 'oak.glb',
  async load() {
    console.log('load oak.glb')
    return { model: 'oak' }
  },
  spawn() {},
  release: ({ model }) => console.log(`release ${model}`),
})
// #endregion

const player = addEntity(world)
addComponent(world, player, Position)
addDetector(world, { follow: player, radius: 150 })

// #region teleport
/** Loads the destination first, so that the player never lands in a void. Keep a curtain up until it returns. */
async function teleport(x: number, y: number): Promise<void> {
  const scout = addDetector(world, { at: { x, y }, radius: 150, priority: 1 })
  while (!progressOf(world, scout).done) {
    updateNearlands(world)
    await nextFrame()
  }
  const { spawned, wanted } = progressOf(world, scout)
  console.log(`arrived with ${spawned} of ${wanted} spawned`)
  Position.x[player] = x
  Position.y[player] = y
  removeEntity(world, scout)
  // The camera follows the player, and what it sees from there must load too.
  do {
    updateNearlands(world)
    await nextFrame()
  } while (!progressOf(world).done)
}
// #endregion

// #region explain
const key = 'tree:10000,0,50'
console.log(explainObject(world, key).reason)
await teleport(1_000_000, 0)
console.log(explainObject(world, key).reason)
// #endregion
