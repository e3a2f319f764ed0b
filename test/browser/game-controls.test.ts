// What the page's buttons, panels and dialogs must not do to the game.

import { expect } from 'vitest'
import { screenshot } from '../support/browser.js'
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
  await page.getByText('Spatial index', { exact: true }).click()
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
  await page.getByRole('combobox', { name: 'Density' }).selectOption('Middle')
  await page.getByRole('textbox', { name: 'Pixel error' }).fill('12')
  await page.setViewportSize({ width: 700, height: 420 })
  await page.evaluate(() => new Promise(requestAnimationFrame).then(drive.settle))
  expect(await page.evaluate(() => sample.game().settings)).toMatchObject({ tier: 1, pixelError: 12 })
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

testWithChromium('on small phones no box covers another or the hero, and the hints follow the pointer', async () => {
  const { page } = await start({ viewport: { width: 320, height: 568 }, hasTouch: true, isMobile: true })
  const boxesNow = () => {
    sample.step(0)
    for (const id of ['act', 'home']) document.getElementById(id).hidden = false
    document.getElementById('action').textContent = 'Knock, and sleep here'
    const line = (textContent) => Object.assign(document.createElement('p'), { textContent })
    document
      .getElementById('news')
      .replaceChildren(line('It burns! Its flame, top left, brings you back here'), line('Timber! 3 wood'))
    const parts = document.querySelectorAll('#status, #finder, #news p, #act, #dig, #touches, nav > *')
    // The camera looks a little over the hero's head.
    const hero = new DOMRect(innerWidth / 2 - 12, innerHeight * 0.52, 24, innerHeight * 0.09)
    return [hero, ...Array.from(parts, (part) => part.getBoundingClientRect())].map((box) => box.toJSON())
  }
  for (const [width, height] of [
    [320, 568],
    [375, 553],
    [568, 320],
    [667, 331],
  ]) {
    await page.setViewportSize({ width, height })
    const boxes = await page.evaluate(boxesNow)
    await screenshot(page, `game-phone-${width}`)
    for (const [index, box] of boxes.entries()) {
      const overlaps = (other) =>
        box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom
      expect(box.width > 0 && box.left >= 0 && box.top >= 0 && box.right <= width && box.bottom <= height).toBe(true)
      expect(boxes.slice(index + 1).filter(overlaps), `box ${index} at ${width}`).toEqual([])
    }
  }
  const touches = await page.context().newCDPSession(page)
  const pinch = (x, y) =>
    touches.send('Input.synthesizePinchGesture', { x, y, scaleFactor: 2, gestureSourceType: 'touch' })
  await pinch(100, 70)
  expect(await page.evaluate(() => visualViewport.scale)).toBe(1)
  await page.mouse.click(330, 150)
  expect([await page.isVisible('#keys'), await page.isVisible('#touches')]).toEqual([true, false])
})

testWithChromium('an idle second window writes nothing, and takes the game up when it is used', async () => {
  const { page, url } = await start()
  const idle = await page.context().newPage()
  const woodIn = (tab) =>
    tab.evaluate(() =>
      drive.settle().then(() => [sample.game().progress.wood, JSON.parse(localStorage['five-beacons']).progress.wood]),
    )
  await startGame(idle, url, { radius: 400 })
  await idle.evaluate(() => drive.frames(40, 0.2))
  await page.evaluate(() => Object.assign(sample.game().progress, { wood: 9 }) && drive.frames(40, 0.2))
  await idle.evaluate(() => drive.frames(40, 0.2))
  expect(await woodIn(page)).toEqual([9, 9])
  expect(await idle.textContent('#waiting')).toMatch(/another window/)
  await idle.mouse.click(300, 200)
  expect(await woodIn(idle)).toEqual([9, 9])
})

testWithChromium('the page asks for the width of a raw file that does not tell it, once', async () => {
  const { page, url, errors } = await start()
  const before = await page.evaluate(() => sample.game().survey)
  const buffer = Buffer.from(Uint16Array.from({ length: 30 * 20 }, (_, at) => 1000 + (at % 30) * 9).buffer)
  await page.setInputFiles('#file', { name: 'hill.r16', mimeType: 'application/octet-stream', buffer })
  for (const width of ['7', '30']) {
    await page.fill('#ask[open] #width', width)
    await page.getByText('Open it').click()
  }
  await page.evaluate(() => drive.settle())
  await startGame(page, url, { radius: 400 })
  expect(await page.evaluate(() => sample.game().survey)).not.toEqual(before)
  expect(errors).toEqual([])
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
