// Scrolling a tile map in Chromium. tiles/scrolling.ts has the work.
import { launch, serveBuilt } from '../test/support/site.js'
import { duration, type Row, ratioRow } from './measure.js'

export async function run(): Promise<Row[]> {
  const [site, browser] = await Promise.all([serveBuilt('bench/tiles', ['index.html']), launch()])
  const page = await browser.newPage()
  await page.goto(site.url)
  await page.waitForFunction('window.timeScrolling')
  const [sprites, grouped, tilemap, ours, larger, changing, empty] = await page.evaluate<number[]>('timeScrolling()')
  await browser.close()
  site.close()
  const work = 'Scroll a 2,048² map of three layers'
  return [
    ratioRow(work, 'a sprite for each tile in view', ours, sprites, 3),
    ratioRow(work, 'the same, in a render group', ours, grouped),
    ratioRow(work, '@pixi/tilemap', ours, tilemap, 1),
    ratioRow(work, 'an empty Pixi frame', ours, empty),
    {
      work: 'With 100 scattered setTile calls',
      ours: duration(changing),
      value: changing / ours,
      unit: '× the time',
      atMost: 5,
    },
    {
      work: 'A map ten times as large',
      ours: duration(larger),
      value: larger / ours,
      unit: '× the time',
      atMost: 1.2,
    },
  ]
}
