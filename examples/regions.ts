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

/** In a page, your loop runs the frames, and this is `new Promise(requestAnimationFrame)`. */
async function nextFrame(): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, 16))
  updateNearlands(world)
}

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

// #region first-load
/** Keep a loading screen up until this returns. Your game's loop must go on running meanwhile. */
async function load(showProgress: (share: number) => void): Promise<void> {
  for (;;) {
    // A camera tells what it sees only in the next frame, so wait before you ask.
    await nextFrame()
    const { spawned, wanted, done } = progressOf(world)
    if (done) return
    showProgress(spawned / Math.max(wanted, 1))
  }
}
// #endregion

// #region teleport
async function teleport(x: number, y: number): Promise<void> {
  // A second detector loads the destination, while the player still stands on the old ground.
  const scout = addDetector(world, { at: { x, y }, radius: 150, priority: 1 })
  await load(showBar)
  Position.x[player] = x
  Position.y[player] = y
  removeEntity(world, scout)
  // The camera follows the player, and what it sees from there must load too.
  await load(showBar)
}
// #endregion

function showBar(share: number): void {
  if (process.stdout.isTTY) process.stdout.write(`${Math.round(share * 100)}%\r`)
}

await load(showBar)
const key = 'tree:10000,0,50'
console.log(explainObject(world, key).reason)
await teleport(1_000_000, 0)
console.log(explainObject(world, key).reason)
