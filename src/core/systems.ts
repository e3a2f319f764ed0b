// What every system does around its own work: it joins a frame, shares that frame's budget, and guards the hooks.

import { type Context, complain } from './context.js'
import type { ExpectedSystem, SystemName } from './frame.js'
import { withHooks } from './hooks.js'

/** A game may set its world up over a few frames, and a test may run one system alone. */
const FRAMES_BEFORE_REPORT = 4

/** Has a system reported, once, if frames go by that need it and it has never run. */
export function expectSystem({ frame }: Context, system: Omit<ExpectedSystem, 'frames'>): void {
  frame.expected.push({ ...system, frames: 0 })
}

function reportMissing(context: Context, { name, neededBy, installedBy }: ExpectedSystem): void {
  const problem = `this world has ${neededBy}, but the system ${name} never runs`
  const other = installedBy ? `. updateNearlands does that once you have called ${installedBy}` : ''
  const fix = `Call ${name}(world) in each frame${other}`
  withHooks(context, () => complain(context, 'misuse', `${problem}. ${fix}`), undefined)
}

export function beginFrame(context: Context): void {
  const { frame } = context
  const { expected, lastRun } = frame
  frame.number++
  frame.isEmpty = true
  frame.spentMs = 0
  for (let i = expected.length - 1; i >= 0 && !context.detached; i--) {
    const system = expected[i]
    if (lastRun.has(system.name)) expected.splice(i, 1)
    else if (system.isNeeded() && ++system.frames > FRAMES_BEFORE_REPORT) {
      expected.splice(i, 1)
      reportMissing(context, system)
    }
  }
}

/**
 * Runs a system's work. Shared assets that have lost their last user outlast it, unless it is `spawnDespawn`, since
 * the same frame may yet want them.
 */
export function runSystem<State>(context: Context, name: SystemName, work: (state: State) => void, state: State): void {
  const { frame } = context
  // A hook may cull. That is part of the system that ran the hook.
  if (context.depth > 0) {
    withHooks(context, work, state)
    return
  }
  const isFirst = name === 'detectorRefresh' && !frame.isEmpty
  if (isFirst || frame.lastRun.get(name) === frame.number) beginFrame(context)
  if (context.detached) return
  frame.lastRun.set(name, frame.number)
  frame.isEmpty = false
  // An idle frame does not read the real clock.
  frame.countsFrom = frame.spentMs > 0 ? performance.now() : -1
  withHooks(context, work, state, name !== 'spawnDespawn')
  if (frame.countsFrom >= 0) frame.spentMs += performance.now() - frame.countsFrom
  frame.countsFrom = -1
}

/** The real time at which the running system must stop, for its frame to have used a share of its budget. */
export function deadlineOf({ frame, limits: { budget } }: Context, share: number, isFirstView = false): number {
  const ms = isFirstView ? Math.max(budget.ms, budget.firstViewMs) : budget.ms
  if (ms === Infinity) return Infinity
  if (frame.countsFrom < 0) frame.countsFrom = performance.now()
  return frame.countsFrom + ms * share - frame.spentMs
}

export const isPast = (deadline: number): boolean => deadline < Infinity && performance.now() > deadline
