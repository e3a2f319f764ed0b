import { expect, onTestFinished } from 'vitest'
import { screenshot, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'
import { WORKER_JOBS } from './outputs.ts'
import { bushesAndPlayer, countPixels, PATIENTLY, visit } from './pages.ts'

async function open(path) {
  const site = await serveBuilt('examples', [path])
  onTestFinished(site.close)
  return visit(site.url + path)
}

testWithChromium('the Pixi example draws the player, and only the bushes in reach', async () => {
  const { page, errors } = await open('pixi.html')
  const bush = Math.PI * 20 ** 2
  await expect.poll(async () => (await bushesAndPlayer(page)).bushes, PATIENTLY).toBeGreaterThan(5 * bush)
  await expect.poll(async () => (await bushesAndPlayer(page)).player, PATIENTLY).toBeGreaterThan(200)
  // The detector and its margin span 550, and the bushes stand 30 apart.
  expect((await bushesAndPlayer(page)).bushes).toBeLessThan(19 * bush)
  expect(errors).toEqual([])
})

testWithChromium("a game's own worker script generates its ground", async () => {
  const { logs, errors } = await open('worker-jobs/index.html')
  await expect.poll(() => [...errors, ...logs], PATIENTLY).toEqual(WORKER_JOBS)
})

testWithChromium('2,000 monsters come to the player, and turn grey once it is fenced in', async () => {
  const { page, errors } = await open('horde.html')
  const count = async (colour) =>
    countPixels(
      await page.screenshot(),
      (...pixel) => Math.hypot(...pixel.map((part, i) => part - colour[i]).slice(0, 3)) < 8,
    )
  const [chasing, blocked] = [
    [0xb0, 0x6a, 0xe6],
    [0x9a, 0x94, 0xa3],
  ]
  await expect.poll(() => count([255, 99, 71]), PATIENTLY).toBeGreaterThan(100)
  const { width, height } = page.viewportSize()
  const corners = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
    [-1, -1],
  ].map(([x, y]) => [width / 2 + x * 58, height / 2 + y * 58])
  await page.mouse.move(...corners[0])
  await page.mouse.down()
  for (const corner of corners.slice(1)) await page.mouse.move(...corner, { steps: 4 })
  await page.mouse.up()
  await expect.poll(() => count(blocked), PATIENTLY).toBeGreaterThan(8000)
  await screenshot(page, 'horde')
  await page.keyboard.down('Shift')
  await page.mouse.click(width / 2, height / 2 + 58)
  await expect.poll(() => count(chasing), PATIENTLY).toBeGreaterThan(8000)
  expect(errors).toEqual([])
})

const isCobble = (red, green, blue) => red > 150 && Math.abs(red - green) < 25 && red - blue > 10 && red - blue < 60
const isSoil = (red, green, blue) => red > 90 && red < 170 && red - green > 25 && red - green < 60 && green - blue > 15
const isBare = (red, green, blue) => red + green + blue === 0
const pixelsOf = async (page, passes) => countPixels(await page.screenshot(), passes)

testWithChromium('the shortest tile map example fills the screen with the village square', async () => {
  const { page, errors } = await open('tile-map.html')
  await expect.poll(() => pixelsOf(page, isCobble), PATIENTLY).toBeGreaterThan(20_000)
  await expect.poll(() => pixelsOf(page, isBare), PATIENTLY).toBe(0)
  await screenshot(page, 'tile-map')
  expect(errors).toEqual([])
})

testWithChromium('the Phaser example streams the same map in and out, and shows a changed tile', async () => {
  const { page, errors } = await open('phaser.html')
  const state = async () => (await page.title()).match(/\d+/g)?.map(Number) ?? []
  await expect.poll(() => pixelsOf(page, isCobble), PATIENTLY).toBeGreaterThan(20_000)
  await expect.poll(() => pixelsOf(page, isBare), PATIENTLY).toBe(0)
  const soil = await pixelsOf(page, isSoil)
  await page.mouse.click(200, 300, { delay: 100 })
  await expect.poll(() => pixelsOf(page, isSoil), PATIENTLY).toBeGreaterThan(soil + 1000)
  await screenshot(page, 'phaser')
  await page.keyboard.down('ArrowRight')
  await expect.poll(async () => (await state())[1], PATIENTLY).toBeGreaterThan(3400)
  await expect.poll(() => pixelsOf(page, isBare), PATIENTLY).toBe(0)
  await expect.poll(async () => (await state())[0], PATIENTLY).toBeLessThan(120)
  expect(errors).toEqual([])
})
