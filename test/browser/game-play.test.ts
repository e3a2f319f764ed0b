// The built game, played from its first step to its end.
import { expect } from 'vitest'
import { screenshot } from '../support/browser.ts'
import { startGame, useGameSite } from '../support/game.ts'
import { testWithChromium } from '../support/needs.ts'

const open = useGameSite()
const heroOf = (page) => page.evaluate(() => drive.hero())

async function fellNearestTree(page) {
  const tree = await page.evaluate(async () => {
    const tree = drive.nearestTree()
    await drive.walkTo(tree.x, tree.y)
    await drive.until((game) => game.target.action === 'chop')
    return { ...tree, felled: sample.game().progress.felled }
  })
  await page.keyboard.press('e')
  await page.evaluate(({ felled }) => drive.until((game) => game.progress.felled > felled, { most: 200 }), tree)
  return tree
}

/** Walks up to a streamed object, and presses the button on the screen. */
async function actOn(page, key) {
  await page.evaluate(async (key) => {
    const eid = sample.entityOf(sample.game(), key)
    await drive.until((game) => {
      game.intent.goal = sample.placeOf(eid)
      return (
        game.target.eid === eid &&
        game.target.action !== 'none' &&
        sample.distanceTo(eid, drive.hero().x, drive.hero().y) < 0.1
      )
    })
    document.querySelector('#act').click()
    await drive.frames(2)
  }, key)
}

testWithChromium('keys, a click and the wheel move the hero and the camera', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  for (const [key, east, north] of [
    ['w', 0, 1],
    ['ArrowRight', 1, 0],
    ['s', 0, -1],
    ['ArrowLeft', -1, 0],
  ]) {
    const before = await heroOf(page)
    await page.keyboard.down(key)
    await page.evaluate(() => drive.frames(10))
    await page.keyboard.up(key)
    const after = await heroOf(page)
    expect([Math.sign(after.x - before.x), Math.sign(after.y - before.y)]).toEqual([east, north])
  }
  const before = await heroOf(page)
  await page.mouse.click(420, 140)
  const { goal, after } = await page.evaluate(async () => {
    const { goal } = sample.game().intent
    await drive.until((game) => !game.intent.goal)
    return { goal, after: drive.hero() }
  })
  expect(goal.x > before.x + 5 && goal.y > before.y + 5).toBe(true)
  expect([after.x, after.y]).toEqual([expect.closeTo(goal.x, 1), expect.closeTo(goal.y, 1)])

  await page.mouse.wheel(0, 4000)
  await page.waitForFunction(() => sample.game().camera.zoom > 100, null, { polling: 50 })
  expect(await page.evaluate(() => drive.frames(30, 0.2).then(() => sample.game().camera.distance))).toBeCloseTo(2600)
  expect(errors).toEqual([])
})

testWithChromium('what the player changed survives leaving and a reload', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  await actOn(page, 'welcome:0')
  await actOn(page, 'welcome:3')
  await page.evaluate(async () => {
    const { x, y } = sample.game().survey.welcome[4]
    await drive.walkTo(x, y)
  })
  const tree = await fellNearestTree(page)
  await page.evaluate(() => drive.frames(30))
  await screenshot(page, 'game-stump')

  const changes = (tree) => {
    const game = sample.game()
    const stumps = Array.from(sample.query(game, [sample.Tree])).filter(
      (eid) => sample.Look.sprite[eid] === sample.Sprite.stump,
    )
    const standing = drive.nearestTree()
    return {
      stumps: stumps.map((eid) => Math.round(sample.distanceTo(eid, tree.x, tree.y))),
      standing: standing.x === tree.x && standing.y === tree.y,
      chest: sample.Chest.open[sample.entityOf(game, 'welcome:0')],
      foxes: Array.from(sample.query(game, [sample.Animal])).filter((eid) => sample.Animal.met[eid]).length,
      glowcap: sample.explainObject(game, 'welcome:4').state,
      wood: document.querySelector('#wood').textContent,
    }
  }
  const expected = { stumps: [0], standing: false, chest: true, foxes: 1, glowcap: 'destroyed', wood: '5' }
  expect(await page.evaluate(changes, tree)).toEqual(expected)

  const away = await page.evaluate(async ({ x, y }) => {
    const game = sample.game()
    const region = `region:${Math.floor(x / 512)},${Math.floor(y / 512)}`
    // The fox would come along.
    sample.Animal.loyal.fill(0)
    game.settings.cache = 0
    await drive.zoom(600)
    await drive.walkTo(x + 1600, y, { seconds: 0.2 })
    await drive.settle()
    const states = [region, 'welcome:0'].map((key) => sample.explainObject(game, key).state)
    await drive.walkTo(x, y, { seconds: 0.2 })
    await drive.settle()
    return states
  }, tree)
  expect(away).toEqual(['dormant', 'dormant'])
  expect(await page.evaluate(changes, tree)).toEqual(expected)

  const place = await heroOf(page)
  await startGame(page, url)
  expect(await heroOf(page)).toEqual(place)
  expect(await page.evaluate(changes, tree)).toEqual(expected)
  expect(errors).toEqual([])
})

testWithChromium('five beacons can be lit, travelled between, and win the game', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url, { radius: 400 })
  const beacons = await page.evaluate(() => sample.game().survey.beacons)
  const goTo = (place) => page.evaluate((place) => drive.jumpTo(place), place)
  async function light(beacon) {
    await goTo({ ...beacon, y: beacon.y - 3 })
    await page.evaluate(() => drive.until((game) => game.target.action === 'light'))
    await page.keyboard.press('e')
    await page.evaluate(() => drive.frames(2))
  }
  const start = await heroOf(page)
  await light(beacons[0])
  expect(await page.textContent('#news')).toMatch(/need 4 more wood/)
  expect(await page.locator('#flames button:enabled').count()).toBe(0)
  await goTo(start)
  for (let i = 0; i < 5; i++) await fellNearestTree(page)
  await light(beacons[0])
  // The errands of the last three are played in game-errands.test.ts.
  await page.evaluate(() => sample.game().progress.lit.fill(true, 2) && drive.frames(1))
  expect(await page.locator('#flames button:enabled').count()).toBe(4)

  await goTo(beacons[2])
  await page.click('#flames button >> nth=0')
  const bar = await page.evaluate(async () => {
    const values = []
    await drive.frames(1)
    await drive.until((game) => {
      if (game.journey && !document.querySelector('#curtain').hidden)
        values.push(document.querySelector('#loaded').value)
      return !game.journey
    })
    return { values, ground: sample.heightAt(sample.game(), drive.hero()) }
  })
  expect(bar.values).toEqual(bar.values.toSorted((a, b) => a - b))
  expect(new Set(bar.values).size).toBeGreaterThan(3)
  const hero = await heroOf(page)
  expect(Math.hypot(hero.x - beacons[0].x, hero.y - beacons[0].y)).toBeLessThan(5)
  expect(bar.ground).toBeCloseTo(hero.z)

  expect(await page.isVisible('#victory')).toBe(false)
  await light(beacons[1])
  expect(await page.textContent('#task')).toMatch(/ember lies buried/)
  await goTo({ ...(await page.evaluate(() => sample.game().ember)), z: beacons[1].z })
  await page.keyboard.press('q')
  await page.evaluate(() => drive.frames(2))
  await light(beacons[1])
  await page.evaluate(() => drive.frames(15, 0.2))
  expect(await page.textContent('#victory[open]')).toMatch(/Trees felled: 5/)
  await screenshot(page, 'game-victory')

  await page.click('#victory [value=ask]')
  await page.click('#sure[open] [value=restart]')
  await page.waitForFunction(() => sample.game().progress.felled === 0, null, { polling: 50 })
  await page.evaluate(() => drive.settle())
  expect(await page.evaluate(() => sample.game().survey.beacons)).not.toEqual(beacons)
  expect(await page.locator('#flames button:enabled').count()).toBe(0)
  expect(errors).toEqual([])
})

testWithChromium('a long walk leaves no display object, buffer or texture behind', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  const laps = await page.evaluate(async () => {
    const game = sample.game()
    const { x, y } = drive.hero()
    const inside = (display) => display.children.reduce((sum, child) => sum + inside(child), 1)
    const laps = []
    game.settings.cache = 0
    await drive.zoom(2600)
    for (const [east, north] of [
      [1500, 0],
      [0, -2500],
      [-2500, 0],
    ]) {
      await drive.walkTo(x + east, y + north, { seconds: 0.2, drawEvery: 20 })
      const turned = gpu.Buffer
      await drive.walkTo(x + 1000, y, { seconds: 0.2, drawEvery: 20 })
      await drive.walkTo(x, y, { seconds: 0.2, drawEvery: 20 })
      await drive.settle()
      laps.push({ turned, displays: inside(sample.stage.root), ...gpu })
    }
    return laps
  })
  // What was in view at some frame differs a little from lap to lap. A leak would add a hundred.
  for (const count of ['displays', 'Buffer', 'Texture']) expect(laps[2][count]).toBeLessThan(laps[0][count] * 1.25 + 2)
  expect(laps[0].turned).toBeGreaterThan(5)
  expect(errors).toEqual([])
})
