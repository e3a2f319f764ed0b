// A whole game, played with clicks and the spade alone, at the usual zoom.
import { query } from 'bitecs'
import { entityOf, getObject } from 'nearlands'
import { expect, test } from 'vitest'
import { Animal, distanceTo, placeOf } from '../../sample-game/game/components.ts'
import { ERRANDS, nextBeacon } from '../../sample-game/game/errands.ts'
import { stepGame } from '../../sample-game/systems/index.ts'
import { isNight } from '../../sample-game/systems/turn-day.ts'
import { removeChance } from '../support/chance.ts'
import { createHeadlessGame, settleGame } from '../support/headless-game.ts'

async function playUntil(game, isDone, seconds) {
  for (const end = game.time + seconds; !isDone() && game.time < end; ) {
    stepGame(game, 0.1)
    await new Promise(setImmediate)
  }
}
const wait = (game, seconds) => playUntil(game, () => false, seconds)
const awayOf = (game, { x, y }) => distanceTo(game.hero, x, y)

async function click(game, { x, y }, more = {}) {
  game.intent.goal = { x, y, ...more }
  await playUntil(game, () => !game.intent.goal, 400)
  await wait(game, 0.1)
}
const clickOn = (game, eid) => click(game, placeOf(eid), { within: 1.2, thing: { eid, handle: -1 } })

async function dig(game, strokes) {
  for (let stroke = 0; stroke < strokes; stroke++) {
    game.intent.dig = true
    await wait(game, 0.6)
  }
}

/** Greets animals at a place on the path, and leads them to the beacon. */
async function lead(game, place, species, count, beacon) {
  await click(game, place)
  for (let i = 0; i < count; i++) {
    const free = [...query(game, [Animal])].filter((eid) => Animal.species[eid] === species && !Animal.met[eid])
    const [eid] = free.sort((a, b) => awayOf(game, placeOf(a)) - awayOf(game, placeOf(b)))
    for (let tries = 0; tries < 6 && !Animal.met[eid]; tries++) await clickOn(game, eid)
  }
  await click(game, place)
  await click(game, beacon)
  await wait(game, 4)
}

async function runErrand(game, index, beacon, { pasture, haunt }) {
  if (index === 1) {
    await click(game, game.ember)
    await dig(game, 1)
    await click(game, beacon)
  }
  if (index === 2) await lead(game, pasture, 'sheep', 3, beacon)
  if (index === 3) {
    await playUntil(game, () => isNight(game), 360)
    await lead(game, haunt, 'wisp', 1, beacon)
  }
}

// Seed 3 has a beacon on a peak, where four paths meet.
test.each([4, 3])(
  'on seed %i, one who follows the paths lights all five in about a quarter of an hour',
  async (seed) => {
    removeChance(seed)
    const game = createHeadlessGame({ seed }, 400)
    await settleGame(game)
    const { progress, survey } = game
    const paths = [...survey.paths]
    const places = { pasture: getObject(game, 'flock:0'), haunt: getObject(game, 'haunt') }
    for (let leg = 0; leg < 5; leg++) {
      const index = nextBeacon(game)
      const beacon = survey.beacons[index]
      // A path that meets water has a part on each shore.
      for (let end; end?.x !== beacon.x; ) {
        const path = paths.shift()
        for (const point of path.filter((_, i) => i % 4 === 0)) {
          await click(game, point)
          if (progress.wood < ERRANDS[index].wood) await dig(game, 3)
        }
        end = path.at(-1)
      }
      await click(game, beacon)
      await runErrand(game, index, beacon, places)
      for (let tries = 0; tries < 12 && !progress.lit[index]; tries++) {
        await clickOn(game, entityOf(game, `beacon:${index}`))
        if (!progress.lit[index]) await dig(game, 1)
      }
      expect(progress.lit[index], `beacon ${index}: ${game.news.slice(-3)}`).toBe(true)
    }
    expect(progress.seconds / 60).toBeGreaterThan(10)
    expect(progress.seconds / 60).toBeLessThan(20)
  },
)
