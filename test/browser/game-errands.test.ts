// The last three beacons, the hamlets, and how they look.
import { expect } from 'vitest'
import { screenshot } from '../support/browser.ts'
import { startGame, useGameSite } from '../support/game.ts'
import { testWithChromium } from '../support/needs.ts'

const open = useGameSite()

async function start(options) {
  const { page, errors, url } = await open(options)
  // The animals wander by chance.
  await page.addInitScript(() => {
    let state = 1
    Math.random = () => {
      state = (state * 48271) % 2147483647
      return state / 2147483647
    }
  })
  await startGame(page, url, { radius: 400, query: '&quality=0.5' })
  // A message goes after a while of real time.
  await page.evaluate(() => {
    const news = document.querySelector('#news')
    window.heard = []
    new MutationObserver(() => heard.push(news.textContent)).observe(news, { childList: true })
  })
  const survey = await page.evaluate(() => sample.game().survey)
  const goTo = (place) => page.evaluate((place) => drive.jumpTo(place), place)
  return { page, errors, goTo, ...survey }
}

/** Runs in the page. */
async function tryToLight(index) {
  const game = sample.game()
  game.progress.wood = 20
  await drive.headFor(sample.entityOf(game, `beacon:${index}`))
  return game.progress.lit[index]
}

/** Runs in the page: greets the animals with these keys, and walks on to a beacon. */
async function lead([keys, { x, y }]) {
  const game = sample.game()
  const place = sample.getObject(game, keys[0])
  await drive.walkTo(place.x, place.y)
  for (const eid of keys.map((key) => sample.entityOf(game, key)))
    for (let tries = 0; tries < 6 && !sample.Animal.met[eid]; tries++) await drive.headFor(eid)
  await drive.walkTo(place.x, place.y)
  await drive.walkTo(x, y)
  await drive.frames(80)
}

testWithChromium('one beacon needs its flock, one a wisp by night, and one steps up its crag', async () => {
  const { page, errors, goTo, beacons, hamlets } = await start()
  const before = ({ x, y, z }, metres) => ({ x, y: y - metres, z })

  await goTo(before(beacons[2], 2))
  expect(await page.evaluate(tryToLight, 2)).toBe(false)
  expect(await page.textContent('#task')).toMatch(/flock has strayed/)
  await page.evaluate(lead, [['flock:0', 'flock:1', 'flock:2'], beacons[2]])
  expect(await page.evaluate(tryToLight, 2)).toBe(true)
  await screenshot(page, 'game-flock')

  await goTo(before(beacons[3], 2))
  expect(await page.evaluate(tryToLight, 3)).toBe(false)
  expect(await page.evaluate(() => sample.entityOf(sample.game(), 'haunt'))).toBe(undefined)
  await goTo(before(hamlets[0][0], 9))
  await page.evaluate(() => drive.headFor(sample.entityOf(sample.game(), 'hamlet:0:0')))
  expect(await page.evaluate('heard.join()')).toMatch(/wisps are out/)
  await goTo(before(beacons[3], 2))
  await page.evaluate(lead, [['haunt'], beacons[3]])
  expect(await page.evaluate(tryToLight, 3)).toBe(true)
  await screenshot(page, 'game-wisp')

  await page.evaluate(() => Object.assign(sample.game().progress, { rested: -sample.game().progress.seconds }) && 0)
  await goTo(before(beacons[4], 20))
  expect(await page.evaluate(tryToLight, 4)).toBe(false)
  expect(await page.evaluate('heard.join()')).toMatch(/Too steep/)
  expect(await page.textContent('#task')).toMatch(/stands on a crag/)
  await screenshot(page, 'game-crag')
  let strokes = 0
  for (; strokes < 8 && !(await page.evaluate(tryToLight, 4)); strokes++) {
    await page.keyboard.press('q')
    await page.evaluate(() => drive.frames(6))
  }
  await screenshot(page, 'game-crag-lit')
  expect([strokes > 0, strokes < 8, errors]).toEqual([true, true, []])
})

testWithChromium("a hamlet's people give hints, and its far picture has its houses' colours", async () => {
  const { page, errors, goTo, hamlets } = await start({ viewport: { width: 800, height: 500 } })
  await goTo({ ...hamlets[0][0], y: hamlets[0][0].y - 9 })
  // They walk on while the hero comes.
  for (let click = 0; click < 3; click++)
    await page.evaluate(() => drive.headFor(sample.query(sample.game(), [sample.Folk])[0]))
  expect(await page.evaluate('heard.join()')).toMatch(/“.+”/)
  await screenshot(page, 'game-hamlet')

  /** The mean colour of the pixels that the things with these keys add to the picture. */
  const colourOf = (keys) => {
    const eids = keys.map((key) => sample.entityOf(sample.game(), key))
    sample.stage.passes.shadows.container.alpha = 0
    const shown = drive.pixels()
    for (const eid of eids) sample.Look.scale[eid] = 0
    const hidden = drive.pixels()
    for (const eid of eids) sample.Look.scale[eid] = 1
    const own = shown.filter((pixel, at) => (pixel & 255) > (hidden[at] & 255) + 10)
    return [0, 8, 16].map((shift) => own.reduce((sum, pixel) => sum + ((pixel >> shift) & 255), 0) / own.length)
  }
  await page.evaluate(() => drive.zoom(330).then(drive.settle))
  const near = await page.evaluate(
    colourOf,
    Array.from(hamlets[0].keys(), (i) => `hamlet:0:${i}`),
  )
  await page.evaluate(() => Object.assign(sample.game().settings, { cache: 0 }) && 0)
  await goTo({ ...hamlets[0][0], y: hamlets[0][0].y - 330 })
  await page.evaluate(() => drive.zoom(200).then(drive.settle))
  await screenshot(page, 'game-hamlet-far')
  const far = await page.evaluate(colourOf, ['roofs:0'])
  expect(Math.max(...near.map((part, i) => Math.abs(part - far[i]))), `${near} ${far}`).toBeLessThan(30)
  expect(errors).toEqual([])
})

testWithChromium('the hero shows through a beacon, and a cliff has ledges', async () => {
  const { page, errors, goTo, beacons } = await start()
  const pixelsOfHero = () => {
    const { hero } = sample.game()
    const shown = drive.pixels()
    sample.Look.scale[hero] = 0
    const hidden = drive.pixels()
    sample.Look.scale[hero] = 1
    return shown.filter((pixel, at) => (pixel & 255) > (hidden[at] & 255) + 25).length
  }
  await goTo({ ...beacons[0], y: beacons[0].y - 3 })
  const inFront = await page.evaluate(pixelsOfHero)
  await goTo({ ...beacons[0], y: beacons[0].y + 3 })
  await screenshot(page, 'game-behind-beacon')
  expect(inFront).toBeGreaterThan(20)
  expect(await page.evaluate(pixelsOfHero)).toBeGreaterThan(inFront / 2)

  await goTo({ x: -2612, y: -3800, z: 250 })
  const edges = await page.evaluate(() => {
    const [pixels, { width }] = [drive.pixels(), document.querySelector('#view')]
    return (
      pixels.filter((pixel, at) => Math.abs((pixel & 255) - (pixels[at + width] & 255)) > 12).length / pixels.length
    )
  })
  await screenshot(page, 'game-cliff')
  expect(edges).toBeGreaterThan(0.08)
  expect(errors).toEqual([])
})

testWithChromium(
  'the inspector leaves the buttons free, its pixel error works, and closing it keeps the zoom',
  async () => {
    const { page, errors } = await start({ viewport: { width: 800, height: 500 } })
    const zoom = await page.evaluate(() => sample.game().camera.distance)
    await page.keyboard.press('i')
    await page.waitForSelector('.inspector')
    await page.evaluate(() => drive.frames(12, 0.2))
    await screenshot(page, 'game-inspector-small')
    const covered = await page.$$eval('button', (buttons) =>
      buttons
        .filter((button) => button.checkVisibility() && !button.closest('.inspector'))
        .map((button) => [button.id, button.getBoundingClientRect()])
        .filter(([, box]) =>
          document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).closest('.inspector'),
        )
        .map(([id]) => id),
    )
    expect(covered).toEqual([])

    const tiles = []
    for (const pixelError of ['24', '8', '3.1', '3', '1']) {
      await page.getByRole('textbox', { name: 'Pixel error' }).fill(pixelError)
      await page.evaluate(() => drive.settle())
      tiles.push(await page.evaluate(() => sample.progressOf(sample.game(), sample.game().landscape).spawned))
    }
    expect([tiles, new Set(tiles).size > 3]).toEqual([tiles.toSorted((a, b) => a - b), true])

    await page.mouse.move(400, 250)
    await page.mouse.wheel(0, -3000)
    await page.click('#inspect')
    expect(await page.evaluate(() => drive.frames(30, 0.2).then(() => sample.game().camera.distance))).toBeCloseTo(zoom)
    expect(errors).toEqual([])
  },
)
