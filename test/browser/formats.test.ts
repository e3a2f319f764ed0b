import { afterAll, expect, onTestFinished } from 'vitest'
import { visit } from '../examples/pages.ts'
import { serveBuilt, serveFolder } from '../support/browser.ts'
import { readSample, samplePath, testWithBoth } from '../support/needs.ts'

let site
afterAll(async () => (await site)?.close())

/** Opens the page with the samples beside it, on its own origin, as a game's files would be. */
async function open() {
  site ??= serveBuilt('test/fixtures/browser', ['index.html'])
  const { url } = await site
  const samples = await serveFolder(samplePath('.'))
  onTestFinished(samples.close)
  const opened = await visit(url)
  await opened.page.route(`${url}{heightmaps,maps}/**`, (route) =>
    route.continue({ url: route.request().url().replace(url, samples.url) }),
  )
  return opened
}

/** Runs in the page. */
async function describeHeightmap({ name, places }) {
  const bytes = await (await fetch(`heightmaps/${name}`)).arrayBuffer()
  const { width, height, heights } = await readHeightmap(bytes, { name })
  const known = heights.filter((value) => !Number.isNaN(value)).sort()
  const samples = places.map(([column, row]) => [column, row, heights[row * width + column]])
  return { width, height, voids: heights.length - known.length, min: known[0], max: known.at(-1), samples }
}

testWithBoth('every sample heightmap decodes in the browser as GDAL decodes it', async () => {
  const { page, errors } = await open()
  const expected = JSON.parse(new TextDecoder().decode(readSample('heightmaps/expected.json')))
  expect(Object.keys(expected)).toEqual(expect.arrayContaining(['alps-montblanc.png', 'hugo-float32.tif']))
  const about = (value) => expect.closeTo(value, 2)
  for (const [name, { width, height, voids, min, max, samples }] of Object.entries(expected)) {
    expect(await page.evaluate(describeHeightmap, { name, places: samples }), name).toEqual({
      width,
      height,
      voids,
      min: about(min),
      max: about(max),
      samples: samples.map((sample) => sample.map(about)),
    })
  }
  expect(errors).toEqual([])
})

testWithBoth('Tiled maps and worlds load with the default fetch, from addresses relative to the page', async () => {
  const { page } = await open()
  const counts = {
    'city/example-city.tmj': 28,
    'ortho-infinite/orthogonal-infinite.tmj': 4,
    'iso-infinite/isometric-infinite.tmj': 1,
    'layer-types/map.json': 1,
    'sticker-knight/sticker-knight.world': 231,
  }
  for (const [path, count] of Object.entries(counts)) {
    expect(await page.evaluate(async (url) => (await readTiled(url)).objects.length, `maps/${path}`), path).toBe(count)
  }
  const inRegions = await page.evaluate(async () => {
    const { objects } = await readTiled('maps/sticker-knight/sticker-knight.world', { regions: true })
    return Promise.all(objects.map(async ({ data }) => (await data.load()).objects.length))
  })
  expect(inRegions.sort((a, b) => a - b)).toEqual([14, 103, 114])
})

testWithBoth('a missing template is a warning, and a missing map an error that names it', async () => {
  const { page } = await open()
  const warnings = await page.evaluate(async () => (await readTiled('maps/city/example-city.tmj')).warnings)
  expect(warnings).toContainEqual(expect.stringContaining('cone.tx'))
  expect(await page.evaluate(() => outcome(readTiled('maps/nowhere.tmj')))).toMatch(/nowhere\.tmj.*404/)
})
