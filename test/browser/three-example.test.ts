import { afterAll, expect, onTestFinished, vi } from 'vitest'
import { countPixels, PATIENTLY, visit } from '../examples/pages.ts'
import { screenshot, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

vi.setConfig({ testTimeout: 300_000 })
let site
afterAll(async () => (await site)?.close())

async function urlOf(path) {
  // StrictMode runs effects twice only in React's build for development.
  const define = { 'process.env.NODE_ENV': '"development"' }
  site ??= serveBuilt('examples/three', ['index.html', 'small.html', 'fiber.html'], { define })
  return (await site).url + path
}

async function open(path) {
  const visited = await visit(await urlOf(path), { byHand: true })
  await visited.page.waitForSelector('canvas')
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
  wrap('texSubImage3D', (args) => (cost.bytes += args[5] * args[6] * args[7] * 4))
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
        (await window.runFrame()).bytes > 2000 || document.querySelector('output').value.startsWith('loading')
          ? 0
          : quiet + 1
  }
}

async function pictureOf(page, name) {
  await page.evaluate(() => window.runFrame(true))
  return screenshot(page, name)
}
const greenIn = (png) => countPixels(png, (red, green, blue) => green > red + 8 && green > blue + 8)

testWithChromium("the README's game shows land, trees and shadows", async () => {
  const { page, errors } = await open('small.html')
  const [last] = (await page.evaluate(() => window.runFrames(250))).slice(-1)
  expect(Math.min(last.calls[0] - 2, last.calls[1] - 4)).toBeGreaterThanOrEqual(0)
  expect(greenIn(await pictureOf(page, 'three-small'))).toBeGreaterThan(120_000)
  expect(errors).toEqual([])
})

testWithChromium(
  'the flight takes few calls and bytes, and few at rest; a click digs, the brush paints, and a heightmap becomes the land',
  async () => {
    const { page, errors } = await open('')
    await page.evaluate(() => window.settle())
    expect(greenIn(await pictureOf(page, 'three'))).toBeGreaterThan(30_000)
    const bytesOf = (costs) => costs.map(({ bytes }) => bytes).sort((a, b) => a - b)
    expect(bytesOf(await page.evaluate(() => window.runFrames(20))).at(-1)).toBeLessThan(2000)
    await page.mouse.click(320, 330)
    await expect
      .poll(async () => (await page.evaluate(() => window.runFrame())).bytes, PATIENTLY)
      .toBeGreaterThan(10_000)

    await page.evaluate(() => window.settle())
    await page.keyboard.down('Shift')
    await page.mouse.click(520, 300)
    await page.keyboard.up('Shift')
    await expect
      .poll(async () => (await page.evaluate(() => window.runFrame())).bytes, PATIENTLY)
      .toBeGreaterThan(16_000)

    await page.keyboard.press('Space')
    const flight = await page.evaluate(() => window.runFrames(300))
    expect(bytesOf(flight)[150]).toBeLessThanOrEqual(64_000)
    expect(Math.max(...flight.flatMap(({ calls }) => calls))).toBeLessThanOrEqual(12)
    await page.keyboard.press('Space')

    const cone = Array.from(
      { length: 65 * 65 },
      (_, i) => 500 - 12 * Math.hypot((i % 65) - 32, Math.floor(i / 65) - 32),
    )
    const drop = (name, text) =>
      page.evaluate(
        ([name, text]) => {
          const dataTransfer = new DataTransfer()
          dataTransfer.items.add(new File([text], name))
          dispatchEvent(new DragEvent('drop', { dataTransfer }))
        },
        [name, text],
      )
    await drop('notes.txt', 'no heights here')
    await expect.poll(() => page.textContent('#message'), PATIENTLY).toMatch(/^notes.txt could not .* Drop a grey PNG/)
    expect(await page.textContent('#help')).toMatch(/WASD/)
    await drop('cone.asc', `ncols 65\nnrows 65\nxllcorner 500000\nyllcorner 4000000\ncellsize 60\n${cone.join(' ')}`)
    await expect.poll(() => page.textContent('#message'), PATIENTLY).toMatch(/^cone.asc/)
    await page.evaluate(() => window.runFrames(200))
    expect(greenIn(await pictureOf(page, 'three-dropped'))).toBeGreaterThan(3000)
    expect(errors).toEqual([])
  },
)

testWithChromium('a click pulls a house down, and after B builds one', async () => {
  const { page, errors } = await open('')
  const { width, height } = page.viewportSize()
  const roofs = async () => {
    await page.evaluate(() => window.settle())
    return countPixels(
      await pictureOf(page, 'three-village'),
      (red, green, blue) => red > 110 && red > green * 2.2 && blue < 60,
    )
  }
  const before = await roofs()
  await page.mouse.click(width / 2 + height * 0.52, height * 0.55)
  const without = await roofs()
  await page.keyboard.press('b')
  await page.mouse.click(width / 2 + height * 0.5, height * 0.66)
  expect([before - without > 300, (await roofs()) - without > 300, errors]).toEqual([true, true, []])
})

testWithChromium('under StrictMode, React Three Fiber shows the land, and frees it when it is unmounted', async () => {
  const { page, errors } = await visit(await urlOf('fiber.html'), { viewport: { width: 320, height: 200 } })
  const green = async () => greenIn(await page.screenshot())
  const textures = []
  for (const _ of [1, 2]) {
    await expect.poll(green, PATIENTLY).toBeGreaterThan(20_000)
    await page.click('button')
    await expect.poll(green, PATIENTLY).toBe(0)
    textures.push(await page.evaluate(() => window.gpu))
    await page.click('button')
  }
  expect([textures[1], errors]).toEqual([textures[0], []])
})

testWithChromium("the README's game runs on WebGPURenderer with only its imports and its start changed", async () => {
  const transform = (code, path) =>
    path.endsWith('small.ts')
      ? code
          .replace(/["']nearlands\/three["']/, "'nearlands/three-webgpu'")
          .replace(/["']three["']/, "'three/webgpu'")
          .replace(
            /new THREE.WebGLRenderer\(([^)]*)\)/,
            'await new THREE.WebGPURenderer({ ...$1, forceWebGL: true }).init()',
          )
      : undefined
  const built = await serveBuilt('examples/three', ['small.html'], { plugins: [{ name: 'on-webgpu', transform }] })
  onTestFinished(built.close)
  const { page, errors } = await visit(`${built.url}small.html`, {
    byHand: true,
    viewport: { width: 320, height: 200 },
  })
  await page.waitForSelector('canvas')
  const dark = async () => {
    await page.evaluate(() => window.frameAt(1))
    return countPixels(await screenshot(page, 'three-small-webgpu'), (red, green) => green > red + 8 && green < 110)
  }
  await expect.poll(dark, PATIENTLY).toBeGreaterThan(1500)
  expect([await page.getAttribute('canvas', 'data-engine'), errors]).toEqual([expect.stringMatching(/webgpu/), []])
})
