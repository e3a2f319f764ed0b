import { expect, onTestFinished } from 'vitest'
import { serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'
import { WORKER_JOBS } from './outputs.ts'
import { bushesAndPlayer, PATIENTLY, visit } from './pages.ts'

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
