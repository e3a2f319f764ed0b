import { onTestFinished } from 'vitest'
import { seeded } from './random.ts'

/** Has a test play the same game on any machine: chance is seeded, and no budget of real time runs out. */
export function removeChance(seed) {
  const [{ random }, { now }] = [Math, performance]
  Math.random = seeded(seed)
  performance.now = () => 0
  onTestFinished(() => {
    Math.random = random
    performance.now = now
  })
}
