// Entities that find their own way, on tile maps and on land.
export { type Agent, AgentState } from '../components/agent.js'
export { moveAgents } from '../systems/move-agents.js'
export { type AgentOptions, addAgent, type Goal, setGoal } from './api/agents.js'
export { addWalkGrid, type WalkGridOptions } from './api/walk-grids.js'
