import { expect, onTestFinished, vi } from 'vitest'
import { countPixels, visit } from '../examples/pages.ts'
import { screenshot, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

vi.setConfig({ testTimeout: 300_000 })

/** Runs frames at one place of the flight until patches neither come nor go, and reads the status line. */
async function settleAt(page, time) {
  const status = await page.evaluate(async (start) => {
    // Software rendering is slow, and these frames are not looked at.
    const gl = document.querySelector('canvas').getContext('webgl2')
    gl.enable(gl.RASTERIZER_DISCARD)
    for (let frame = 0, last; frame < 500; frame++) {
      // Less than a millisecond apart, so that the camera all but stands still.
      window.frameAt(start + frame / 1000)
      const text = document.querySelector('output').textContent
      if (text.startsWith('loading')) await new Promise((resolve) => setTimeout(resolve, 600))
      else if (Number.parseInt(text, 10) === last) return text
      last = Number.parseInt(text, 10)
    }
  }, time)
  const [patches, near, middle, far, triangles] = status.match(/\d+/g).map(Number)
  return { patches, trees: [near, middle, far], triangles, gpu: await page.evaluate(() => window.gpu) }
}

/** Runs in the page: draws a frame, and returns the index count of each draw that is not instanced. */
function drawsAt(time) {
  const gl = document.querySelector('canvas').getContext('webgl2')
  const counts = []
  gl.drawElements = (_mode, count) => counts.push(count)
  window.frameAt(time)
  delete gl.drawElements
  return counts
}

testWithChromium('three.js draws streamed terrain and trees, and frees what it leaves behind', async () => {
  const site = await serveBuilt('examples/three', ['index.html'])
  onTestFinished(site.close)
  const { page, errors } = await visit(site.url, { byHand: true })

  const first = await settleAt(page, 0)
  expect(first.patches).toBeGreaterThan(50)
  expect(Math.min(...first.trees)).toBeGreaterThan(20)
  await page.evaluate(() => {
    const gl = document.querySelector('canvas').getContext('webgl2')
    gl.disable(gl.RASTERIZER_DISCARD)
    window.frameAt(1)
  })
  const picture = await screenshot(page, 'three')
  expect(countPixels(picture, (red, green, blue) => green > red + 10 && green > blue + 10)).toBeGreaterThan(40_000)
  expect(countPixels(picture, (red, _green, blue) => blue > red + 60 && red < 110)).toBeGreaterThan(5_000)

  const before = await page.evaluate(drawsAt, 1)
  expect(await page.evaluate(drawsAt, 1)).toEqual(before)
  const after = await page.evaluate(drawsAt, 500)
  expect(after.filter((count) => !before.includes(count)).length).toBeGreaterThan(5)

  // Far enough to share no cell with the start; the second stop outlasts the cache.
  await settleAt(page, 100_000)
  const last = await settleAt(page, 106_000)
  expect(last.trees).not.toEqual(first.trees)
  expect(last.patches).toBeLessThan(first.patches * 1.3)
  expect(last.gpu.Buffer).toBeLessThan(first.gpu.Buffer * 1.3)
  expect(last.gpu.Texture).toBeLessThan(first.gpu.Texture * 1.3)
  expect(errors).toEqual([])
})
