import { bytes, entities, floats } from './store.js'

/** The values of `Agent.state`. */
export const AgentState = { Idle: 0, Planning: 1, Walking: 2, Arrived: 3, Blocked: 4 } as const

/** An entity that walks to its goal by itself. `addAgent` writes it, and the game may change `on`, the size and `speed`. */
export interface Agent {
  /** A tile map or a walk grid. */
  on: Uint32Array
  /** Its box on the ground: along x, and along the other axis. */
  width: Float64Array
  depth: Float64Array
  /** In units a second of game time. */
  speed: Float64Array
  /** `moveAgents` writes these three: an `AgentState`, and how fast it has just walked along each axis of the ground. */
  state: Uint8Array
  velocityX: Float64Array
  velocityY: Float64Array
}

export const createAgent = (): Agent => ({
  on: entities(),
  width: floats(),
  depth: floats(),
  speed: floats(),
  state: bytes(),
  velocityX: floats(),
  velocityY: floats(),
})
