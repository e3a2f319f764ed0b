// A wolf walks round a lake, on a server with no viewer.
import { addEntity, createWorld } from 'bitecs'
import * as lands from 'nearlands'
import { AgentState, addAgent, addWalkGrid, moveAgents, setGoal } from 'nearlands/agents'

const Position = { x: [] as number[], y: [] as number[], z: [] as number[] }
let time = 0
const world = lands.attachNearlands(createWorld(), { position: Position, now: () => time })

/** A bowl, whose water is 100 m across. */
function heights({ origin, spacing, samples }: lands.GridRequest): Float32Array {
  return new Float32Array(samples * samples).map((_, i) => {
    const x = origin.x + (i % samples) * spacing
    const y = origin.y + Math.floor(i / samples) * spacing
    return Math.min(Math.hypot(x, y) / 10 - 5, 2)
  })
}
const land = lands.addLandscape(world, { heights })

const wolf = addEntity(world)
Position.x[wolf] = -60
Position.y[wolf] = 0
Position.z[wolf] = 0

// #region land
const ground = addWalkGrid(world, land, {
  slope: [0, 35],
  height: [0, Infinity],
  plants: { pine: 0.4 },
  props: ['house'],
})
addAgent(world, wolf, { on: ground, size: 0.6, speed: 5 })
setGoal(world, wolf, { x: 60, y: 0 })
// #endregion

const { Agent } = lands.componentsOf(world)
let lowest = Infinity
while (Agent.state[wolf] !== AgentState.Arrived && time < 60_000) {
  time += 50
  moveAgents(world)
  lands.updateNearlands(world)
  lowest = Math.min(lowest, Position.z[wolf])
}
console.log(`The wolf is at ${Position.x[wolf]}, and its feet are ${lowest >= 0 ? 'dry' : 'wet'}.`)
