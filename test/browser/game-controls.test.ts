// What the page's buttons, panels and dialogs must not do to the game.
import { expect } from 'vitest'
import { dropFile, startGame, useGameSite } from '../support/game.ts'
import { testWithChromium } from '../support/needs.ts'

const open = useGameSite()
const intentOf = (page) => page.evaluate(() => sample.game().intent)

async function start(options?) {
  const opened = await open(options)
  await startGame(opened.page, opened.url, { radius: 400 })
  return opened
}

testWithChromium('keys reach the game while a switch of the inspector has the focus', async () => {
  const { page } = await start()
  await page.keyboard.press('i')
  await page.keyboard.down('w')
  await page.getByText('Tree nodes', { exact: true }).click()
  await page.keyboard.up('w')
  await page.keyboard.down('d')
  expect(await intentOf(page)).toMatchObject({ east: 1, north: 0 })
  await page.keyboard.press('i')
  await page.waitForSelector('.inspector', { state: 'detached' })
})

testWithChromium('after a click on a button, the space bar acts and does not press that button again', async () => {
  const { page } = await start()
  await page.click('#restart')
  await page.getByText('Stay').click()
  // The closed dialog gives up the focus with the next frame.
  await page.waitForFunction(() => !document.activeElement.closest('dialog'))
  await page.keyboard.press('Space')
  expect([await page.isVisible('#sure'), (await intentOf(page)).act]).toEqual([false, true])
})

testWithChromium('the right button, whose release a context menu swallows, does not lead the hero', async () => {
  const { page } = await start()
  await page.mouse.move(320, 200)
  await page.mouse.down({ button: 'right' })
  await page.mouse.move(400, 220)
  expect((await intentOf(page)).goal).toBeUndefined()
})

testWithChromium("resizing the window keeps the inspector's settings", async () => {
  const { page, errors } = await start()
  await page.keyboard.press('i')
  await page.getByRole('textbox', { name: 'Density' }).fill('0')
  await page.getByRole('textbox', { name: 'Pixel error' }).fill('12')
  await page.setViewportSize({ width: 700, height: 420 })
  await page.evaluate(() => new Promise(requestAnimationFrame).then(drive.settle))
  expect(await page.evaluate(() => sample.game().settings)).toMatchObject({ density: 0, pixelError: 12 })
  expect(errors).toEqual([])
})

testWithChromium('a new game on a heightmap replaces the game there, and no other', async () => {
  const { page, errors } = await start()
  const setWood = (wood) => page.evaluate((wood) => Object.assign(sample.game().progress, { wood }), wood)
  const woodOf = () => page.evaluate(() => drive.settle().then(() => sample.game().progress.wood))
  const hill = Buffer.from('ncols 3\nnrows 3\nxllcorner 0\nyllcorner 0\ncellsize 900\n5 9 5\n9 90 9\n5 9 5')
  await setWood(7)
  await dropFile(page, 'hill.asc', hill)
  await setWood(3)
  await dropFile(page, 'again.asc', hill)
  expect(await woodOf()).toBe(3)

  await page.click('#restart')
  await page.click('#sure [value=restart]')
  await page.waitForFunction(() => sample.game().progress.wood === 0, null, { polling: 50 })
  expect([await woodOf(), await page.isVisible('#home')]).toEqual([0, true])
  await page.click('#home')
  expect(await woodOf()).toBe(7)
  expect(errors).toEqual([])
})

testWithChromium('on a phone held sideways, the footer does not cover the action button', async () => {
  const { page } = await start({ viewport: { width: 568, height: 320 }, hasTouch: true, isMobile: true })
  const [act, hint] = await page.evaluate(() => {
    for (const id of ['act', 'home']) document.getElementById(id).hidden = false
    return ['act', 'touches'].map((id) => document.getElementById(id).getBoundingClientRect().toJSON())
  })
  expect(act.bottom).toBeLessThan(hint.top)
})

testWithChromium('a tab that was left behind takes up the newer save, and does not overwrite it', async () => {
  const { page, errors, url } = await start()
  const hide = (hidden) => {
    Object.defineProperty(document, 'hidden', { value: hidden, configurable: true })
    document.dispatchEvent(new Event('visibilitychange'))
  }
  await page.evaluate(hide, true)
  const newer = await page.context().newPage()
  await startGame(newer, url, { radius: 400 })
  await newer.evaluate(() => Object.assign(sample.game().progress, { wood: 9 }))
  await newer.evaluate(hide, true)
  await page.waitForFunction(() => localStorage['five-beacons'].includes('"wood":9'), null, { polling: 50 })

  await page.evaluate(() => dispatchEvent(new Event('pagehide')))
  await page.evaluate(hide, false)
  expect(await page.evaluate(() => drive.settle().then(() => sample.game().progress.wood))).toBe(9)
  expect(errors).toEqual([])
})
