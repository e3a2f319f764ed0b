import { expect, test } from 'vitest'
import { createLand } from '../../sample-game/land/land.ts'
import { surveyLand } from '../../sample-game/land/survey.ts'

const grid = (width, height, heightOf) => ({
  width,
  height,
  heights: Float32Array.from({ length: width * height }, (_, at) => heightOf(at)),
  warnings: [],
})
const LANDS = {
  ...Object.fromEntries([0, 1, 2, 3, 77, 2 ** 31 - 1].map((seed) => [`seed ${seed}`, { seed }])),
  'a single sample': { seed: 1, map: grid(1, 1, () => 5) },
  'a level map': { seed: 1, map: grid(40, 40, () => -20) },
  'a thin strip': { seed: 1, map: grid(900, 2, (at) => at % 900) },
  "a sea's bed": { seed: 1, map: grid(64, 64, (at) => -4000 + at / 2) },
  'one islet': { seed: 1, map: grid(200, 200, (at) => Math.max(12 - Math.hypot((at % 200) - 15, at / 200 - 20), 0)) },
}

test.each(Object.entries(LANDS))('the game begins on dry land, and its beacons stand apart: %s', (_, source) => {
  const { start, beacons } = surveyLand(createLand(source))
  for (const [index, place] of [start, ...beacons].entries()) {
    expect(place.z).toBeGreaterThan(0.5)
    for (const other of beacons.slice(index))
      expect(Math.hypot(other.x - place.x, other.y - place.y)).toBeGreaterThan(50)
  }
})
