// Scrolling a tile map in Chromium. tiles/scrolling.ts has the work.
import { launch, serveBuilt } from '../test/support/site.js'
import { duration, type Row, ratioRow } from './measure.js'

export async function run(): Promise<Row[]> {
  const [site, browser] = await Promise.all([serveBuilt('bench/tiles', ['index.html']), launch()])
  const page = await browser.newPage()
  await page.goto(site.url)
  await page.waitForFunction('window.timeScrolling')
  const ways = ['sprites', 'grouped', 'tilemap', 'ours', 'larger', 'changing', 'unculled', 'empty']
  const times = await page.evaluate<number[]>(`timeScrolling(${JSON.stringify(ways)})`)
  const [sprites, grouped, tilemap, ours, larger, changing, unculled, empty] = times
  await browser.close()
  site.close()
  const work = 'Scroll a 2,048² map of three layers'
  return [
    ratioRow(work, 'a sprite for each tile in view', ours, sprites, 3),
    ratioRow(work, 'the same, in a render group', ours, grouped),
    ratioRow(work, '@pixi/tilemap', ours, tilemap, 1),
    ratioRow(work, 'an empty Pixi frame', ours, empty),
    ratioRow('With a detector and no camera', '@pixi/tilemap', unculled, tilemap),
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
