// Which of the game's own entities a camera sees.
import { addComponent, addEntity, createWorld, observe, onAdd, onRemove, query } from 'bitecs'
import {
  addSpatialBounds,
  addViewer,
  attachNearlands,
  entitiesSeenBy,
  forEachTreeNode,
  updateNearlands,
  Viewpoint,
  Visible,
} from 'nearlands'

const Position = { x: new Float32Array(10_000), y: new Float32Array(10_000) }
const world = attachNearlands(createWorld(), { position: Position })

// #region bounds
for (let i = 0; i < 2500; i++) {
  const house = addEntity(world)
  addComponent(world, house, Position)
  Position.x[house] = (i % 50) * 100
  Position.y[house] = Math.floor(i / 50) * 100
  addSpatialBounds(world, house, { size: [40, 40], moves: false })
}
// #endregion

// #region viewer
const camera = new Viewpoint()
addViewer(world, camera)

// Each frame. In 3D it is camera.set(viewProjection, viewportHeight).
camera.setRect(0, 0, 350, 150, 600)
updateNearlands(world)
console.log(`${query(world, [Visible]).length} houses are visible`)
// #endregion

// #region transitions
// The tag comes and goes only when an entity really enters or leaves the view.
observe(world, onAdd(Visible), (eid) => console.log(`show the house at ${Position.x[eid]}, ${Position.y[eid]}`))
observe(world, onRemove(Visible), (eid) => console.log(`hide the house at ${Position.x[eid]}, ${Position.y[eid]}`))
camera.setRect(50, 0, 350, 150, 600)
updateNearlands(world)
// #endregion

// #region second-viewer
// Only the first viewer drives Visible. Any other has a list of its own.
const minimap = addViewer(world, new Viewpoint().setRect(0, 0, 950, 950, 200))
updateNearlands(world)
console.log(`the minimap shows ${entitiesSeenBy(world, minimap).count}`)
// #endregion

// #region tree
forEachTreeNode(
  world,
  ({ depth, level, count }) => console.log(`${'  '.repeat(depth)}a node ${2 ** level} wide holds ${count}`),
  { tree: 'bounds', within: [200, 200, 0, 200, 200, 0] },
)
// #endregion
