// The game's rules, without its page.
import { hasComponent, query } from 'bitecs'
import { entityOf, Hidden, heightAt, objectOf, Spawned } from 'nearlands'
import { beforeEach, expect, test } from 'vitest'
import { rayThrough, writeMatrix } from '../../sample-game/game/camera.ts'
import { Animal, distanceTo, Folk, moveTo, Position, placeOf } from '../../sample-game/game/components.ts'
import { ERRANDS, footOf } from '../../sample-game/game/errands.ts'
import { forEachTreeNear } from '../../sample-game/game/land-kinds.ts'
import { headFor, pick } from '../../sample-game/game/pick.ts'
import { readSave, writeSave } from '../../sample-game/game/save.ts'
import { createLand } from '../../sample-game/land/land.ts'
import { stepGame } from '../../sample-game/systems/index.ts'
import { setOut } from '../../sample-game/systems/travel.ts'
import { removeChance } from '../support/chance.ts'
import { createHeadlessGame, settleGame } from '../support/headless-game.ts'
import { seeded } from '../support/random.ts'

beforeEach(() => removeChance(1))

async function start(seed = 4, save = undefined) {
  const game = createHeadlessGame({ seed }, 400, save)
  await settleGame(game)
  return game
}
async function play(game, frames, each = () => {}, seconds = 0.05) {
  for (let frame = 0; frame < frames; frame++) {
    stepGame(game, seconds)
    await new Promise(setImmediate)
    each()
  }
}
async function goTo(game, { x, y }) {
  setOut(game, { x, y, z: Math.max(createLand({ seed: game.seed }).height(x, y), 0) })
  await settleGame(game)
}
function treesNear(game, radius) {
  const trees = []
  forEachTreeNear(game, placeOf(game.hero), radius, (tree) => trees.push({ ...tree }))
  return trees.sort((a, b) => distanceTo(game.hero, a.x, a.y) - distanceTo(game.hero, b.x, b.y))
}
function onScreen({ camera }, { x, y, z }) {
  const m = new Float64Array(16)
  writeMatrix(camera, camera.eye, m)
  const [u, v, w] = [0, 1, 3].map((row) => m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row])
  return [((1 + u / w) * camera.width) / 2, ((1 - v / w) * camera.height) / 2]
}

test.each([4, 1, 77])(
  'on the steepest slopes of seed %i, the eye and its near plane stay above the ground',
  async (seed) => {
    const [game, { height }, random] = [await start(seed), createLand({ seed }), seeded(seed)]
    const riseBehind = ({ x, y }) => height(x, y - 25) - height(x, y)
    const places = Array.from({ length: 20_000 }, () => ({
      x: random.between(-9000, 9000),
      y: random.between(-9000, 9000),
    }))
    const steepest = places.sort((a, b) => riseBehind(b) - riseBehind(a))[0]
    expect(riseBehind(steepest)).toBeGreaterThan(30)
    let least = Infinity
    const look = () => {
      const { eye, near, width, height } = game.camera
      for (const [column, row] of [
        [0, height],
        [width / 2, height],
        [width, height],
      ]) {
        const ray = rayThrough(game.camera, column, row)
        for (const along of [0, near]) {
          const point = { x: eye.x + ray.x * along, y: eye.y + ray.y * along }
          least = Math.min(least, eye.z + ray.z * along - heightAt(game, point, 'drawn'))
        }
      }
    }
    for (const place of seed === 4 ? [{ x: -2612, y: -3540 }, steepest] : [steepest]) {
      await goTo(game, place)
      for (const [zoom, north] of [
        [40, 0],
        [7, 0],
        [7, -1],
        [40, 1],
        [300, -1],
      ]) {
        game.camera.zoom = zoom
        game.intent.north = north
        await play(game, 25, look)
      }
      game.intent.north = 0
    }
    expect(least).toBeGreaterThan(0)
  },
)

test('a click on a tree or a beacon ends within reach of it, and an animal does not stop the axe', async () => {
  const game = await start()
  const clickOn = async (foot, up, frames = 90, each = undefined) => {
    const picked = pick(
      game,
      ...onScreen(game, { x: foot.x, y: foot.y + up * 0.35, z: foot.z + up }),
      (_, across) => Math.abs(across - 0.5) < 0.2,
    )
    headFor(game, picked)
    await play(game, frames, each)
    expect([game.intent.goal, picked.eid > 0]).toEqual([undefined, true])
    expect(distanceTo(game.hero, picked.x, picked.y)).toBeLessThan(picked.handle < 0 ? 2.5 : 1.5)
    return picked
  }
  const fox = entityOf(game, 'welcome:3')
  const keepFoxUnderfoot = () => {
    if (game.swingAt >= 0 || game.progress.felled > 0) moveTo(fox, placeOf(game.hero))
  }
  await clickOn(treesNear(game, 40)[3], 5, 140, keepFoxUnderfoot)
  expect([game.progress.felled, game.target.action]).toEqual([1, 'greet'])

  const [beacon] = game.survey.beacons
  await goTo(game, { x: beacon.x - 9, y: beacon.y - 12 })
  await play(game, 20)
  expect(await clickOn(beacon, 5)).toMatchObject({ x: beacon.x, y: beacon.y })
  expect(game.target.action).toBe('light')
})

test('at any speed the hero goes round trunks and houses, and a hamlet swaps with its picture', async () => {
  const game = await start()
  const walkThrough = async ({ x, y }, radius) => {
    moveTo(game.hero, { x: x - 6, y, z: Position.z[game.hero] })
    game.intent.goal = { x: x + 6, y }
    let least = Infinity
    await play(game, 150, () => (least = Math.min(least, distanceTo(game.hero, x, y))), 0.01)
    expect([least > radius, game.intent.goal]).toEqual([true, undefined])
  }
  for (const tree of treesNear(game, 30).slice(0, 3)) await walkThrough(tree, 0.7)
  const index = game.survey.hamlets.findIndex(([{ x, y }]) => distanceTo(game.hero, x, y) > 600)
  const shown = (key) =>
    !!entityOf(game, key) &&
    hasComponent(game, entityOf(game, key), Spawned) &&
    !hasComponent(game, entityOf(game, key), Hidden)
  const both = () => [shown(`roofs:${index}`), shown(`hamlet:${index}:0`)]
  expect(both()).toEqual([true, false])
  await goTo(game, game.survey.hamlets[index][0])
  expect(both()).toEqual([false, true])
  game.camera.zoom = game.camera.distance = 400
  await walkThrough(game.survey.hamlets[index][0], 3.6)
})

test('a pit, the night and the zoom come back from a save', async () => {
  const game = await start()
  const wisps = (world) =>
    Array.from(query(world, [Animal])).filter((eid) => objectOf(world, eid).data === 'wisp').length
  const [house] = game.survey.hamlets[0]
  await goTo(game, { x: house.x, y: house.y - 4 })
  await play(game, 3)
  expect([game.target.action, wisps(game)]).toEqual(['rest', 0])
  game.intent.act = true
  await play(game, 2)
  const spot = { x: Math.round((house.x - 15) / 4) * 4, y: Math.round((house.y - 5) / 4) * 4 }
  await goTo(game, spot)
  const before = heightAt(game, spot)
  for (let stroke = 0; stroke < 5; stroke++) {
    game.intent.dig = true
    await play(game, 3)
  }
  game.camera.zoom = 77
  const next = await start(4, readSave(writeSave(game)))
  expect(heightAt(next, spot)).toBeCloseTo(before - 2.1)
  expect([next.camera.zoom, next.progress.wood, next.night > 0.9, wisps(next) > 10]).toEqual([77, 2, true, true])
})

async function walkTo(game, goal, most = 2000) {
  game.intent.goal = goal
  for (let frame = 0; frame < most && game.intent.goal; frame++) await play(game, 1)
  await play(game, 2)
}
const clickOn = (game, eid) => walkTo(game, { ...placeOf(eid), within: 1.2, thing: { eid, handle: -1 } })

test('a click leads round the crag, paths are dry, and people give hints by day', async () => {
  const game = await start()
  const { height } = createLand({ seed: 4 })
  expect(Math.min(...game.survey.paths.flat().map(({ x, y }) => height(x, y)))).toBeGreaterThan(0.5)
  const { x, y, z } = footOf(game.survey, 4)
  await goTo(game, { x: x - 18, y })
  let highest = -Infinity
  game.intent.goal = { x: x + 18, y }
  await play(game, 300, () => (highest = Math.max(highest, Position.z[game.hero])))
  expect([distanceTo(game.hero, x + 18, y) < 0.1, highest < z - 4]).toEqual([true, true])

  await goTo(game, { ...game.survey.hamlets[0][4], y: game.survey.hamlets[0][4].y + 8 })
  const [person] = query(game, [Folk])
  const before = placeOf(person)
  await play(game, 40)
  expect(distanceTo(person, before.x, before.y)).toBeGreaterThan(1)
  for (let tries = 0; tries < 3; tries++) await clickOn(game, person)
  expect(ERRANDS.some(({ hint }) => game.news.at(-1).includes(hint))).toBe(true)
  game.progress.rested += 251
  await play(game, 10)
  expect(query(game, [Folk]).length).toBe(0)
})
