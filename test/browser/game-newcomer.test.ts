// What a newcomer does in the first minutes.
import { expect } from 'vitest'
import { screenshot } from '../support/browser.ts'
import { startGame, useGameSite } from '../support/game.ts'
import { testWithChromium } from '../support/needs.ts'

const open = useGameSite()

async function start(options?) {
  const opened = await open(options)
  await startGame(opened.page, opened.url, { radius: 400 })
  return opened
}

/** Runs in the page: how far the drawn ground is from the hero's feet, in the first frame without the curtain. */
async function errorAtCurtain() {
  await sample.settled()
  sample.game().settings.radius = 400
  do {
    sample.step(1 / 60, false)
    await new Promise((resolve) => setTimeout(resolve, 2))
  } while (sample.game().journey)
  const game = sample.game()
  const hero = sample.placeOf(game.hero)
  const error = Math.abs(sample.heightAt(game, hero, 'drawn') - sample.heightAt(game, hero))
  return { error, height: hero.z, shaped: sample.progressOf(game, game.landscape).done }
}

testWithChromium(
  'the curtain lifts on land that has its shape: first visit, journey, reload and new game',
  async () => {
    const { page, errors, url } = await open()
    const lifts = []
    const visit = async () => {
      await page.goto(`${url}?manual`)
      await page.waitForFunction(() => window.sample, null, { polling: 50 })
      lifts.push(await page.evaluate(errorAtCurtain))
    }
    await visit()
    await page.evaluate(() => {
      const game = sample.game()
      const heights = game.survey.beacons.map(({ z }) => z)
      game.progress.lit.fill(true, 1)
      game.changed = true
      sample.travelToBeacon(game, heights.indexOf(Math.max(...heights)))
    })
    lifts.push(await page.evaluate(errorAtCurtain))
    await page.evaluate(() => dispatchEvent(new Event('pagehide')))
    await visit()
    await page.click('#restart')
    await page.click('#sure [value=restart]')
    await page.waitForFunction(() => !sample.game().progress.lit[1], null, { polling: 50 })
    lifts.push(await page.evaluate(errorAtCurtain))
    expect(lifts.filter(({ error, shaped }) => !(error < 0.25 && shaped))).toEqual([])
    expect([lifts[1].height > 100, lifts[2].height, errors]).toEqual([true, lifts[1].height, []])
  },
)

testWithChromium('a click picks the chest wherever it is painted, and a pit is dry and round', async () => {
  const { page, errors, url } = await open({ viewport: { width: 960, height: 600 } })
  await startGame(page, url, { radius: 400, query: '&quality=0.2' })
  const { painted, chest } = await page.evaluate(() => {
    const eid = sample.entityOf(sample.game(), 'welcome:0')
    const [shown, scale] = [drive.pixels(), sample.Look.scale[eid]]
    sample.Look.scale[eid] = 0
    const hidden = drive.pixels()
    sample.Look.scale[eid] = scale
    const { width, height } = document.querySelector('#view')
    // Its shadow only darkens; the chest itself is redder than what it covers.
    const isChest = (at) => (shown[at] & 255) > (hidden[at] & 255) + 10
    const inner = Array.from(shown.keys()).filter((at) => [0, 1, -1].every((by) => isChest(at + by)))
    const onPage = (at) => [
      (((at % width) + 0.5) * innerWidth) / width,
      (1 - (Math.floor(at / width) + 0.5) / height) * innerHeight,
    ]
    return { painted: inner.map(onPage), chest: sample.placeOf(eid) }
  })
  expect(painted.length).toBeGreaterThan(4)
  for (let i = 0; i < 8; i++) {
    await page.mouse.click(...painted[Math.floor(((i + 0.5) / 8) * painted.length)])
    expect(await page.evaluate(() => sample.game().intent.goal)).toMatchObject({ x: chest.x, y: chest.y })
  }

  await page.evaluate(() => Object.assign(sample.game().intent, { goal: undefined }) && 0)
  const before = await page.evaluate(() => drive.hero())
  for (let stroke = 0; stroke < 3; stroke++) {
    await page.keyboard.press('q')
    await page.evaluate(() => drive.frames(12, 0.2))
  }
  const { floor, rim } = await page.evaluate(() => {
    const game = sample.game()
    const pit = sample.findObjects(game, { at: drive.hero(), radius: 10, kinds: ['pit'] })[0]
    const paintAt = (turn) => ({ x: pit.x + Math.cos(turn) * 2, y: pit.y + Math.sin(turn) * 2 })
    const rim = Array.from({ length: 24 }, (_, turn) => sample.groundTextureAt(game, game.soil, paintAt(turn))[1])
    return { floor: sample.heightAt(game, pit), rim }
  })
  // The hero takes to the boat below the sea's level, which is 0.
  expect([floor > 0, floor < before.z - 0.3]).toEqual([true, true])
  expect(Math.min(...rim)).toBeGreaterThan(Math.max(...rim) * 0.6)
  expect(errors).toEqual([])
})

testWithChromium('a held key sleeps once, a beacon blocks the way, and its light has no hard edge', async () => {
  const { page, errors } = await start()
  const goTo = (place) => page.evaluate((place) => drive.jumpTo(place), place)
  const { hamlets, beacons } = await page.evaluate(() => sample.game().survey)
  await goTo({ ...hamlets[0][0], y: hamlets[0][0].y - 9 })
  await page.evaluate(() => {
    const game = sample.game()
    game.intent.goal = sample.findObjects(game, { at: drive.hero(), radius: 99, kinds: ['house'] })[0]
    return drive.until(() => game.target.action === 'rest')
  })
  const rested = []
  for (let repeat = 0; repeat < 4; repeat++) {
    await page.keyboard.down('e')
    rested.push(await page.evaluate(() => drive.frames(2).then(() => sample.game().progress.rested)))
  }
  await page.keyboard.up('e')
  expect([rested[0] > 0, new Set(rested).size]).toEqual([true, 1])

  const [beacon] = beacons
  await page.evaluate(() => Object.assign(sample.game().progress, { lit: [true, false, false, false, false] }) && 0)
  await goTo({ ...beacon, y: beacon.y - 6 })
  await page.keyboard.down('w')
  const nearest = await page.evaluate(async ({ x, y }) => {
    let nearest = Infinity
    for (let frame = 0; frame < 40; frame++) {
      sample.step(0.05, false)
      nearest = Math.min(nearest, sample.distanceTo(sample.game().hero, x, y))
    }
    return nearest
  }, beacon)
  await page.keyboard.up('w')
  expect(nearest).toBeCloseTo(1.9, 0)

  await goTo({ ...beacon, y: beacon.y + 28 })
  const { night, step } = await page.evaluate(() => {
    const [pixels, { width, height }] = [drive.pixels(), document.querySelector('#view')]
    const redOf = (row) =>
      pixels.slice((row + 0.4) * width, (row + 0.6) * width).reduce((sum, pixel) => sum + (pixel & 255), 0) /
      (width * 0.2)
    const steps = Array.from({ length: height - 1 }, (_, row) => Math.abs(redOf(row + 1) - redOf(row)))
    return { night: sample.game().night, step: Math.max(...steps) }
  })
  await screenshot(page, 'game-beacon-at-night')
  expect(night).toBeGreaterThan(0.9)
  expect(step).toBeLessThan(16)
  expect(errors).toEqual([])
})

testWithChromium(
  "the inspector's settings tell the truth, and a dormant object's box explains that object",
  async () => {
    const { page, errors } = await start({ viewport: { width: 800, height: 500 } })
    await page.keyboard.press('i')
    await page.waitForSelector('.inspector')
    await page.evaluate(() => drive.frames(12))
    const counts = await page.locator('.counts').boundingBox()
    expect(counts.y + counts.height).toBeLessThan(500)
    expect(await page.getByRole('combobox', { name: 'Density' }).locator('option').count()).toBe(3)
    const pixelError = page.getByRole('textbox', { name: 'Pixel error' })
    await pixelError.fill('99')
    expect(await page.evaluate(() => sample.game().settings.pixelError)).toBe(24)

    await page.mouse.move(400, 250)
    await page.mouse.wheel(0, -20_000)
    await page.waitForFunction(() => sample.game().camera.zoom < 8, null, { polling: 50 })
    expect(await page.evaluate(() => drive.frames(30, 0.2).then(() => sample.game().camera.distance))).toBeLessThan(8)

    for (const label of ['Objects by flag', 'Explain on a click']) await page.getByText(label, { exact: true }).click()
    const box = await page.evaluate(async () => {
      const game = sample.game()
      game.camera.zoom = 1200 / game.settings.pullBack
      await drive.settle()
      const [pixels, { width, height }] = [drive.pixels(), document.querySelector('#view')]
      const at = pixels.findIndex(
        (pixel, at) =>
          (pixel & 0xffffff) === 0xc8c8c8 && Math.abs((at % width) / width - 0.45) < 0.12 && at > width * 60,
      )
      return [((at % width) * innerWidth) / width, (1 - Math.floor(at / width) / height) * innerHeight - 1]
    })
    await page.mouse.click(...box)
    await page.evaluate(() => drive.frames(1))
    expect(await page.textContent('.explanation')).toMatch(/state: dormant/)
    expect(errors).toEqual([])
  },
)

testWithChromium('a wrong file and Cancel each leave one line, which says what would work', async () => {
  const { page, errors } = await start()
  const lines = () => page.locator('#news p').allTextContents()
  await page.evaluate(() => document.querySelector('#news').replaceChildren())
  await page.setInputFiles('#file', { name: 'notes.txt', mimeType: 'text/plain', buffer: Buffer.from('no heights') })
  await expect.poll(lines, { timeout: 30_000 }).toEqual([expect.stringMatching(/cannot be played.*grey PNG/)])
  await page.evaluate(() => document.querySelector('#news').replaceChildren())
  await page.setInputFiles('#file', { name: 'hill.r16', mimeType: 'text/plain', buffer: Buffer.alloc(1200, 9) })
  await page.getByRole('button', { name: 'Cancel' }).click()
  await expect.poll(lines, { timeout: 30_000 }).toEqual([expect.stringMatching(/^Nothing was opened.*grey PNG/)])
  expect(errors).toEqual([])
})
