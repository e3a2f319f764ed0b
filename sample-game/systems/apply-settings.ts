import { componentsOf, tuneNearlands } from 'nearlands'
import { sow, tierFor } from '../game/scatters.js'
import type { Game } from '../game/state.js'

/** A detector and a viewer are changed by writing their fields. */
export function applySettings(game: Game): void {
  const { Detector, Viewer } = componentsOf(game)
  const { radius, pixelError, cache } = game.settings
  Detector.radius[game.detectors.land] = radius
  Viewer.pixelError[game.viewer] = pixelError
  // It takes over only while it is the sharper of the two, so a lower pixel error never makes the ground coarser.
  Viewer.detail[game.underfoot.viewer] = Number(pixelError > Viewer.pixelError[game.underfoot.viewer])
  if (tierFor(game.settings) !== game.tier) sow(game, tierFor(game.settings))
  // Behind the curtain there are no frames to keep smooth.
  const ms = game.journey ? 12 : 1
  if (cache === game.tuned.cache && ms === game.tuned.ms) return
  game.tuned = { cache, ms }
  tuneNearlands(game, { cache: { max: cache, min: cache >> 1 }, budget: { ms } })
}
