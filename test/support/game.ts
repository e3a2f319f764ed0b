// Plays the sample game in a page, a frame at a time.

import { afterAll, afterEach } from 'vitest'
import { launch, openPage, serveBuilt } from './browser.ts'

/** Runs in the page. Each frame is followed by a turn of the event loop, in which the worker's results come in. */
function addDriver() {
  const turn = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms))
  window.drive = {
    async frames(count, seconds = 0.05) {
      for (let i = 0; i < count; i++) {
        sample.step(seconds, i === count - 1)
        await turn()
      }
    },
    /** Steps until `done` holds, and draws every `drawEvery`th frame and the last. */
    async until(done, { seconds = 0.05, drawEvery = Infinity, most = 20_000 } = {}) {
      for (let frame = 1; !done(sample.game()); frame++) {
        if (frame > most) throw new Error(`It never came true that ${done}`)
        sample.step(seconds, frame % drawEvery === 0)
        await turn(sample.streamStats(sample.game()).loading > 0 ? 5 : 0)
      }
      sample.step(seconds)
    },
    async settle() {
      await sample.settled()
      await drive.frames(4)
      // A first view takes each tile as it comes, even while the clock stands.
      const isIdle = ({ queued, loading, tiles }) => queued + loading + tiles.queued + tiles.loading === 0
      await drive.until((game) => !game.journey && isIdle(sample.streamStats(game)))
      await drive.frames(12, 0.2)
    },
    async walkTo(x, y, options) {
      sample.game().intent.goal = { x, y }
      await drive.until((game) => !game.intent.goal, options)
    },
    async jumpTo(place) {
      const { hero, camera, intent } = sample.game()
      intent.goal = undefined
      sample.moveTo(hero, place)
      Object.assign(camera.focus, place)
      await drive.settle()
    },
    /** As a click on it does. */
    async headFor(eid) {
      sample.game().intent.goal = { ...sample.placeOf(eid), within: 1.2, thing: { eid, handle: -1 } }
      await drive.until((game) => !game.intent.goal)
      await drive.frames(2)
    },
    hero: () => sample.placeOf(sample.game().hero),
    /** The canvas's pixels for the present moment. */
    pixels() {
      const gl = document.querySelector('#view').getContext('webgl2')
      const bytes = new Uint8Array(gl.drawingBufferWidth * gl.drawingBufferHeight * 4)
      sample.step(0)
      gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, bytes)
      return new Uint32Array(bytes.buffer)
    },
    differences: (before, after) => before.filter((pixel, at) => pixel !== after[at]).length,
    /** Where the nearest standing tree among the instances is. */
    nearestTree() {
      const hero = drive.hero()
      const trees = []
      sample.forEachTreeNear(sample.game(), hero, 300, (tree) => trees.push({ ...tree }))
      const distance = ({ x, y }) => Math.hypot(x - hero.x, y - hero.y)
      return trees.reduce((best, tree) => (distance(tree) < distance(best) ? tree : best))
    },
    async zoom(metres) {
      sample.game().camera.zoom = metres
      await drive.frames(12, 0.2)
    },
  }
}

/** `radius` keeps a test from waiting for kilometres of land. */
export async function startGame(page, url, { radius = 700, query = '' } = {}) {
  await page.goto(`${url}?manual${query}`)
  await page.waitForFunction(() => window.sample, null, { polling: 50 })
  await page.evaluate(addDriver)
  await page.evaluate((radius) => {
    sample.game().settings.radius = radius
    return drive.settle()
  }, radius)
}

export async function dropFile(page, name, bytes) {
  const drop = ([name, base64]) => {
    const dataTransfer = new DataTransfer()
    dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name))
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }))
    // The page has read the file, and asked for its land, before this second read of it ends.
    return dataTransfer.files[0]
      .arrayBuffer()
      .then(() => drive.frames(5))
      .then(drive.settle)
  }
  await page.evaluate(drop, [name, Buffer.from(bytes).toString('base64')])
}

/** For one test file: builds the site when it is first needed, and gives a function that opens a fresh page. */
export function useGameSite() {
  let started
  afterEach(async () => Promise.all((await started)?.[1].contexts().map((context) => context.close()) ?? []))
  afterAll(async () => Promise.all((await started)?.map((part) => part.close()) ?? []))
  return async (options) => {
    started ??= Promise.all([serveBuilt('sample-game', ['index.html', 'village/index.html']), launch()])
    const [{ url }, browser] = await started
    return { url, ...(await openPage(browser, options)) }
  }
}
