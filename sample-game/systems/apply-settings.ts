import { componentsOf, tuneNearlands } from 'nearlands'
import { sow, tierFor } from '../game/scatters.js'
import type { Game } from '../game/state.js'

/** A detector and a viewer are changed by writing their fields. */
export function applySettings(game: Game): void {
  const { Detector, Viewer } = componentsOf(game)
  const { radius, pixelError, cache } = game.settings
  Detector.radius[game.detectors.land] = radius
  Viewer.pixelError[game.viewer] = pixelError
  if (tierFor(game.settings) !== game.tier) sow(game, tierFor(game.settings))
  if (cache === game.tunedCache) return
  game.tunedCache = cache
  tuneNearlands(game, { cache: { max: cache, min: cache >> 1 } })
}
