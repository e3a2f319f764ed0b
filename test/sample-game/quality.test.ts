import { expect, test } from 'vitest'
import { createSettings } from '../../sample-game/game/game.ts'
import { adaptQuality, applyQuality, createQuality, resolutionAt } from '../../sample-game/game/quality.ts'

/** The levels of a minute on a machine whose frames take `cost(level)` milliseconds. */
function play(quality, cost) {
  const levels = []
  for (let time = 0; time < 60_000; time += cost(quality.level)) {
    if (adaptQuality(quality, cost(quality.level))) levels.push(quality.level)
  }
  return levels
}

test('a slow machine gets less of everything, and a fast one all of it', () => {
  const [slow, fast] = [120, 16.7].map((ms) => {
    const quality = createQuality(0.5, true)
    const settings = createSettings()
    play(quality, () => ms)
    applyQuality(quality, settings)
    return { resolution: resolutionAt(quality, 1920 * 1080, 3), ...settings }
  })
  expect(slow).toMatchObject({ resolution: expect.closeTo(0.333, 2), tier: 0, pixelError: 24 })
  expect(fast).toMatchObject({ resolution: expect.closeTo(2), tier: 2, pixelError: 2 })
})

test('at the edge of what a machine can do, the picture does not pump', () => {
  const quality = createQuality(0.8, true)
  expect(play(quality, (level) => (level > 0.55 ? 50 : 16.7)).length).toBeLessThan(8)
  expect(quality.level).toBeGreaterThan(0.35)
})

test('one long stall changes nothing, and neither does a fixed quality', () => {
  const quality = createQuality(0.5, true)
  adaptQuality(quality, 30_000)
  expect(play(quality, () => 22)).toEqual([])
  expect(play(createQuality(0.5, false), () => 200)).toEqual([])
})
