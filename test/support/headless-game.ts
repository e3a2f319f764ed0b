// The sample game without its page, and with the worker's jobs run between frames.

import { progressOf, streamStats } from 'nearlands'
import { createGame, createSettings } from '../../sample-game/game/game.js'
import type { Save } from '../../sample-game/game/save.js'
import type { Game } from '../../sample-game/game/state.js'
import { jobsFor, type LandBuilder } from '../../sample-game/land/jobs.js'
import { createLand, type LandSource } from '../../sample-game/land/land.js'
import { stepGame } from '../../sample-game/systems/index.js'
import { buildInstances, type InstanceSource } from '../../src/kernels/clusters/instance-build.js'

export function createHeadlessGame(source: LandSource, radius: number, save?: Save, tier = 0): Game {
  const land = createLand(source)
  const jobs = jobsFor(() => land)
  const builder = {
    run: (name: keyof typeof jobs, input: never) =>
      Promise.resolve(input).then(jobs[name] as (input: never) => unknown),
    rebuildInstances: (source: InstanceSource) => Promise.resolve(source).then(buildInstances),
  } as unknown as LandBuilder
  const settings = { ...createSettings(), radius, tier }
  return createGame({ builder, seed: source.seed, survey: jobs.survey(undefined), settings, save })
}

/** Runs frames until all in reach has spawned. */
export async function settleGame(game: Game): Promise<void> {
  for (let calm = 0; calm < 4; ) {
    stepGame(game, 0.05)
    await new Promise((resolve) => setImmediate(resolve))
    const { queued, loading } = streamStats(game)
    calm =
      game.journey ||
      queued + loading > 0 ||
      ![game.landscape, ...game.scatters].every((eid) => progressOf(game, eid).done)
        ? 0
        : calm + 1
  }
}
