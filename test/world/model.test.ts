import { expect, test } from 'vitest'
import { createModel } from '../support/model.ts'

const STEPS = Number(process.env.NEARLANDS_MODEL_STEPS ?? 20_000)
const STEPS_FOR_A_SEED = 1000

test(`streaming matches its model over ${STEPS} random steps`, { timeout: STEPS * 10 }, async () => {
  const totals = { spawns: 0, releases: 0, reloads: 0, exact: 0 }
  for (let seed = 0; seed < STEPS / STEPS_FOR_A_SEED; seed++) {
    const model = createModel(seed)
    for (let step = 0; step < STEPS_FOR_A_SEED && model.problems.length === 0; step++) await model.step()
    if (model.problems.length === 0) await model.compare()
    expect(model.problems.slice(0, 3), `seed ${seed}: ${model.problems[0]}`).toEqual([])
    for (const name in totals) totals[name] += model.counts[name]
  }
  if (process.env.NEARLANDS_MODEL_STEPS) process.stdout.write(`${JSON.stringify(totals)}\n`)
  expect(Math.min(...Object.values(totals))).toBeGreaterThan(0)
})
