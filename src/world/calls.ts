import { dropUnwantedLoads } from './loads.js'
import type { WorldState } from './state.js'

/**
 * Runs work that can call the game's hooks, which can call back in. Releases, aborts and a detach wait for the outermost
 * call to end, so that none of them pulls anything from under a hook.
 *
 * With `keepShared`, shared assets outlast the call: the same update may yet find an object that wants them.
 */
export function withHooks(state: WorldState, work: (state: WorldState) => void, keepShared = false): void {
  state.depth++
  try {
    work(state)
  } finally {
    if (state.depth === 1) {
      dropUnwantedLoads(state, keepShared)
      state.detach?.()
    }
    state.depth--
  }
}
