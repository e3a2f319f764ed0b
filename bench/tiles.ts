// Scrolling a tile map in Chromium. tiles/scrolling.ts has the work.
import { launch, serveBuilt } from '../test/support/site.js'
import { duration, type Row, ratioRow } from './measure.js'

export async function run(): Promise<Row[]> {
  const [site, browser] = await Promise.all([serveBuilt('bench/tiles', ['index.html']), launch()])
  const page = await browser.newPage()
  await page.goto(site.url)
  await page.waitForFunction('window.timeScrolling')
  const [sprites, grouped, tilemap, ours, larger, coarse] = await page.evaluate<number[]>('timeScrolling()')
  await browser.close()
  site.close()
  const work = 'Scroll a 2,048² map of three layers'
  return [
    ratioRow(work, 'a sprite for each tile in view', ours, sprites, 3),
    ratioRow(work, 'the same, in a render group', ours, grouped),
    ratioRow(work, '@pixi/tilemap', ours, tilemap),
    ratioRow('With chunkSize 64', 'a sprite for each tile in view', coarse, sprites, 3),
    ratioRow('With chunkSize 64', 'the same, in a render group', coarse, grouped),
    ratioRow('With chunkSize 64', '@pixi/tilemap', coarse, tilemap),
    {
      work: 'A map ten times as large',
      ours: duration(larger),
      value: larger / ours,
      unit: '× the time',
      atMost: 1.2,
    },
  ]
}
