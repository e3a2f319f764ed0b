import { addComponent, addEntity, createWorld, type World } from 'bitecs'
import {
  attachNearlands,
  type NearlandsOptions,
  optionsOf,
  type Point,
  type PositionStore,
  streamStats,
  updateNearlands,
} from '../api/index.js'
import { misuse } from '../util/error.js'
import { type Clock, createClock } from './clock.js'

export interface TestWorldOptions extends Omit<NearlandsOptions, 'position' | 'now'> {
  /** Gives the world a position without z. */
  flat?: boolean
  /** The game's own component, so that its systems can run in the test. Default: a new one. */
  position?: PositionStore
  /** What each step runs before `updateNearlands`, such as `moveAgents` and the game's own systems. */
  systems?: readonly ((world: World) => unknown)[]
}

export interface TestWorld {
  readonly world: World
  /** In a flat world `z` is missing. */
  readonly Position: { x: number[]; y: number[]; z: number[] }
  readonly clock: Clock
  /** All that went to `onError`. */
  readonly errors: unknown[]
  /** A new entity with a position, such as a player. */
  addEntityAt(point: Point): number
  moveTo(eid: number, point: Point): void
  /** Moves the clock on (by default past a refresh), lets promises settle, and runs `systems` and `updateNearlands` once. */
  step(ms?: number): Promise<void>
  /** Steps until no refresh, load, spawn or despawn is left to do; the cache stays. It throws after `maxSteps`. */
  settle(maxSteps?: number): Promise<void>
}

/** A turn of the event loop, in which every chain of promises runs to its end. */
const nextTurn = (): Promise<void> => new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve))

function isSettled(world: World): boolean {
  const { queued, loading, pending } = streamStats(world)
  return queued + loading + pending === 0
}

/** A bare, attached world with a hand-driven clock. Its budget has no limit in real time, so every run is the same. */
export function createTestWorld({ flat = false, systems = [], ...options }: TestWorldOptions = {}): TestWorld {
  const world = createWorld()
  if ('now' in options) misuse('a test world has its own time. Leave out now, and use its clock')
  const Position = (options.position ?? (flat ? { x: [], y: [] } : { x: [], y: [], z: [] })) as TestWorld['Position']
  const clock = createClock()
  const errors: unknown[] = []
  attachNearlands(world, {
    ...options,
    position: Position,
    now: clock.now,
    budget: { ms: Infinity, ...options.budget },
    onError(error, object) {
      errors.push(error)
      options.onError?.(error, object)
    },
  })
  const moveTo = (eid: number, { x, y, z = 0 }: Point): void => {
    Position.x[eid] = x
    Position.y[eid] = y
    if (Position.z) Position.z[eid] = z
  }
  const step = async (ms?: number): Promise<void> => {
    const { refreshMs } = optionsOf(world)
    clock.advance(ms ?? (refreshMs > 0 && refreshMs < Infinity ? refreshMs : 100))
    await nextTurn()
    for (const system of systems) system(world)
    updateNearlands(world)
  }
  return {
    world,
    Position,
    clock,
    errors,
    moveTo,
    step,
    addEntityAt(point) {
      const eid = addEntity(world)
      addComponent(world, eid, Position)
      moveTo(eid, point)
      return eid
    },
    async settle(maxSteps = 1000) {
      // Two calm steps in a row, since a hook of the first may have moved something.
      for (let steps = 0, calm = 0; calm < 2; steps++) {
        if (steps >= maxSteps) {
          const stats = JSON.stringify(streamStats(world))
          throw new Error(
            `nearlands: the world has not settled in ${maxSteps} steps: ${stats}. Is a load waiting for you, or for real time?`,
          )
        }
        await step()
        calm = isSettled(world) && clock.timers === 0 ? calm + 1 : 0
      }
    },
  }
}
