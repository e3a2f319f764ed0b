// Worlds with a clock, for agents.
import { addAgent, moveAgents, setGoal } from '../../src/agents.ts'
import { addTileMap, componentsOf, updateNearlands } from '../../src/index.ts'
import { createGame, mapOf, readFiles } from './tiles.ts'

export function createCrowd(Store = Float64Array, settings = {}) {
  let now = 0
  const game = createGame(Store, { now: () => now, budget: {}, ...settings })
  const { Agent } = componentsOf(game.world)
  function tick(count = 1, each = () => {}) {
    for (let i = 0; i < count; i++) {
      now += 50
      updateNearlands(moveAgents(game.world))
      each()
    }
  }
  function agentAt({ x, y }, options, goal) {
    const eid = addAgent(game.world, game.bodyAt(x, y), options)
    setGoal(game.world, eid, goal)
    return eid
  }
  return { ...game, Agent, tick, agentAt }
}

export async function crowdOn(side, layers, options = {}, { Store, more, ...settings } = {}) {
  const game = createCrowd(Store, settings)
  const file = await readFiles({ 'map.tmj': mapOf(side, layers, more) })
  return { ...game, file, map: addTileMap(game.world, file, { walls: ['Walls'], ...options }) }
}

export const centreOf = (column, row) => ({ x: column * 16 + 8, y: row * 16 + 8 })
export const gapOf = (a, b) => Math.hypot(a.x - b.x, a.y - b.y)
