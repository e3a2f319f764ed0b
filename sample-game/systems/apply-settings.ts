import { componentsOf, tuneNearlands } from 'nearlands'
import type { Game } from '../game/state.js'

/** A detector and a viewer are changed by writing their fields. */
export function applySettings(game: Game): void {
  const { Detector, Viewer } = componentsOf(game)
  const { radius, pixelError, cache } = game.settings
  Detector.radius[game.detectors.land] = radius
  Viewer.pixelError[game.viewer] = pixelError
  if (cache === game.tunedCache) return
  game.tunedCache = cache
  tuneNearlands(game, { cache: { max: cache, min: cache >> 1 } })
}
