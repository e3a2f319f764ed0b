// Ways to drive and read a page that has no hooks for tests.
import { decode } from 'fast-png'
import { onTestFinished } from 'vitest'
import { launch, openPage } from '../support/browser.ts'

/** Runs in the page: frames happen only when the test calls `frameAt`. */
function holdFrames() {
  const waiting = new Map()
  let lastId = 0
  window.requestAnimationFrame = (callback) => waiting.set(++lastId, callback) && lastId
  window.cancelAnimationFrame = (id) => waiting.delete(id)
  window.frameAt = (time) => {
    const due = [...waiting.values()]
    waiting.clear()
    for (const callback of due) callback(time)
  }
}

/** Opens an address in a browser that lasts for this test. `logs` collects what the page prints. */
export async function visit(url, { byHand = false, ...options } = {}) {
  const browser = await launch()
  onTestFinished(() => browser.close())
  const { page, errors } = await openPage(browser, options)
  const logs = []
  page.on('console', (message) => message.type() === 'log' && logs.push(message.text()))
  if (byHand) await page.addInitScript(holdFrames)
  await page.goto(url)
  return { page, errors, logs }
}

/** For `expect.poll`: long enough for software rendering on a busy machine. */
export const PATIENTLY = { timeout: 90_000, interval: 100 }

/** How many pixels of a screenshot pass a test of their red, green and blue. */
export function countPixels(png, passes) {
  const { data, channels } = decode(png)
  let count = 0
  for (let at = 0; at < data.length; at += channels) if (passes(data[at], data[at + 1], data[at + 2])) count++
  return count
}

/** The pixels of the bushes and of the player in examples/pixi.ts. */
export async function bushesAndPlayer(page) {
  const png = await page.screenshot()
  return {
    bushes: countPixels(png, (red, green, blue) => red === 0 && green === 128 && blue === 0),
    player: countPixels(png, (red, green, blue) => red === 255 && green === 0 && blue === 0),
  }
}
