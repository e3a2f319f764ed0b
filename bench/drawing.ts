// The sample game's whole frame at its lowest quality, drawn by Chromium without a graphics card.
import { launch, serveBuilt, serveFolder } from '../test/support/site.js'
import { duration, median, type Row, ratioRow } from './measure.js'

const ROUNDS = 6

/** Runs in the page. Reading a pixel waits for the drawing to end. */
const TIME_FRAMES = `async (zoom) => {
  const game = sample.game()
  const gl = document.querySelector('#view').getContext('webgl2')
  const turn = () => new Promise((resolve) => setTimeout(resolve, 2))
  game.camera.zoom = zoom
  for (let calm = 0; calm < 40; await turn()) {
    sample.step(0.05, false)
    const { queued, loading, inFlight } = sample.streamStats(game)
    calm = game.journey || queued + loading + inFlight > 0 ? 0 : calm + 1
  }
  const times = []
  for (let frame = 0; frame < 24; frame++, await turn()) {
    const start = performance.now()
    game.intent.east = frame < 12 ? 1 : -1
    sample.step(1 / 60)
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4))
    times.push(performance.now() - start)
  }
  game.intent.east = 0
  return times.slice(4)
}`

/** NEARLANDS_OTHER_SITE names a folder from `npm run build` of another version, to be timed in turn as the peer. */
export async function run(): Promise<Row[]> {
  const other = process.env.NEARLANDS_OTHER_SITE
  const sites = [await serveBuilt('sample-game', ['index.html']), ...(other ? [await serveFolder(other)] : [])]
  const browser = await launch()
  const pages = []
  for (const { url } of sites) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
    await page.goto(`${url}?manual&quality=0`)
    await page.waitForFunction('window.sample', null, { polling: 50 })
    pages.push(page)
  }
  const rows: Row[] = []
  for (const zoom of [7, 40, 600, 2600]) {
    const times: number[][] = pages.map(() => [])
    for (let round = 0; round < ROUNDS; round++) {
      for (let turn = 0; turn < pages.length; turn++) {
        const side = (round + turn) % pages.length
        times[side].push(...(await pages[side].evaluate<number[]>(`(${TIME_FRAMES})(${zoom})`)))
      }
    }
    const [ours, theirs] = times.map((all) => median(all))
    const work = `The sample's frame in software, from ${zoom} m`
    rows.push(
      other
        ? ratioRow(work, 'the other site', ours, theirs, 1)
        : { work, ours: duration(ours), value: 1000 / ours, unit: ' a second' },
    )
  }
  await browser.close()
  for (const site of sites) site.close()
  return rows
}
