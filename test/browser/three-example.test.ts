import { readFileSync } from 'node:fs'
import { afterAll, expect, vi } from 'vitest'
import { countPixels, PATIENTLY, visit } from '../examples/pages.ts'
import { inRepository, screenshot, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

vi.setConfig({ testTimeout: 300_000 })
let site
afterAll(async () => (await site)?.close())

async function open(path) {
  site ??= serveBuilt('examples/three', ['index.html', 'small.html'])
  const visited = await visit((await site).url + path, { byHand: true })
  await visited.page.evaluate(countCosts)
  return visited
}

/** Runs in the page. Software rendering is slow, so only the frames that are looked at draw; all are counted. */
function countCosts() {
  const gl = document.querySelector('canvas').getContext('webgl2')
  let [time, drawing, cost] = [0, false, undefined]
  const wrap = (name, count) => {
    const original = gl[name].bind(gl)
    gl[name] = (...args) => count(args) !== false && original(...args)
  }
  for (const name of ['drawElements', 'drawElementsInstanced', 'drawArrays', 'drawArraysInstanced'])
    wrap(name, () => ++cost.calls[+!gl.getParameter(gl.FRAMEBUFFER_BINDING)] && drawing)
  wrap('clear', () => drawing)
  wrap('texSubImage2D', (args) => (cost.bytes += args[4] * args[5] * 16))
  for (const name of ['bufferData', 'bufferSubData'])
    wrap(name, (args) => (cost.bytes += args.find(ArrayBuffer.isView)?.byteLength ?? 0))
  window.runFrame = async (draws = false) => {
    ;[drawing, cost] = [draws, { calls: [0, 0], bytes: 0 }]
    time += 1000 / 60
    window.frameAt(time)
    await new Promise((resolve) => setTimeout(resolve, 8))
    return cost
  }
  window.runFrames = async (count) => {
    const costs = []
    while (costs.length < count) costs.push(await window.runFrame())
    return costs
  }
  window.settle = async () => {
    for (let quiet = 0; quiet < 30; )
      quiet =
        (await window.runFrame()).bytes > 0 || document.querySelector('output').value.startsWith('loading')
          ? 0
          : quiet + 1
  }
}

async function pictureOf(page, name) {
  await page.evaluate(() => window.runFrame(true))
  return screenshot(page, name)
}
const greenIn = (png) => countPixels(png, (red, green, blue) => green > red + 8 && green > blue + 8)

testWithChromium('the game in 40 lines shows land, trees and shadows', async () => {
  expect(readFileSync(inRepository('examples/three/small.ts'), 'utf8').split('\n').length).toBeLessThanOrEqual(40)
  const { page, errors } = await open('small.html')
  const [last] = (await page.evaluate(() => window.runFrames(250))).slice(-1)
  expect(Math.min(last.calls[0] - 2, last.calls[1] - 4)).toBeGreaterThanOrEqual(0)
  expect(greenIn(await pictureOf(page, 'three-small'))).toBeGreaterThan(120_000)
  expect(errors).toEqual([])
})

testWithChromium(
  'the flight takes few calls and bytes, and none at rest; a click digs, and a heightmap becomes the land',
  async () => {
    const { page, errors } = await open('?still')
    await page.evaluate(() => window.settle())
    expect(greenIn(await pictureOf(page, 'three'))).toBeGreaterThan(30_000)
    const bytesOf = (costs) => costs.map(({ bytes }) => bytes).sort((a, b) => a - b)
    expect(bytesOf(await page.evaluate(() => window.runFrames(20))).at(-1)).toBe(0)
    await page.mouse.click(320, 330)
    await expect
      .poll(async () => (await page.evaluate(() => window.runFrame())).bytes, PATIENTLY)
      .toBeGreaterThan(10_000)

    await page.keyboard.press('Space')
    const flight = await page.evaluate(() => window.runFrames(400))
    expect(bytesOf(flight)[200]).toBeLessThanOrEqual(64_000)
    expect(Math.max(...flight.flatMap(({ calls }) => calls))).toBeLessThanOrEqual(12)
    await page.keyboard.press('Space')

    const cone = Array.from(
      { length: 65 * 65 },
      (_, i) => 900 - 20 * Math.hypot((i % 65) - 32, Math.floor(i / 65) - 32),
    )
    await page.evaluate(
      (text) => {
        const dataTransfer = new DataTransfer()
        dataTransfer.items.add(new File([text], 'cone.asc'))
        dispatchEvent(new DragEvent('drop', { dataTransfer }))
      },
      `ncols 65\nnrows 65\nxllcorner 500000\nyllcorner 4000000\ncellsize 60\n${cone.join(' ')}`,
    )
    await expect.poll(() => page.textContent('#message'), PATIENTLY).toMatch(/^cone.asc/)
    await page.evaluate(() => window.settle())
    expect(greenIn(await pictureOf(page, 'three-dropped'))).toBeGreaterThan(30_000)
    expect(errors).toEqual([])
  },
)
