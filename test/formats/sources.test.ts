import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { addDetector, heightAt, progressOf } from 'nearlands'
import { geoTiffSource, tileSource } from 'nearlands/formats'
import { afterAll, expect, onTestFinished } from 'vitest'
import { createWorkshop, host } from '../support/gdal.ts'
import { createLand } from '../support/landscape.ts'
import { samplePath, testWithGdalAndSamples } from '../support/needs.ts'

const { folder, run, python, remove } = createWorkshop()
afterAll(remove)
const WASHINGTON = { longitude: -71.3033, latitude: 44.2706, maxZoom: 10, minZoom: 7 }
const SQUARE = { origin: { x: -3000, y: -3000, z: 0 }, spacing: 100, samples: 35, level: 0, up: 'z' }
const never = new AbortController().signal

/** The manual's commands. */
function bake() {
  run(
    'gdal_translate',
    '-of',
    'COG',
    '-co',
    'BLOCKSIZE=256',
    '-co',
    'COMPRESS=DEFLATE',
    '-co',
    'PREDICTOR=YES',
    samplePath('heightmaps/N44W072.hgt'),
    'cog.tif',
  )
  run('gdal_translate', 'cog.tif', 'plain.tif')
  run(
    'gdalwarp',
    '-tap',
    '-tr',
    '152.8740565703525',
    '152.8740565703525',
    '-t_srs',
    'EPSG:3857',
    '-ot',
    'Float32',
    '-r',
    'bilinear',
    'cog.tif',
    'mercator.tif',
  )
  run(
    'gdal_calc.py',
    '-A',
    'mercator.tif',
    '--outfile=rgb.tif',
    '--type=Byte',
    '--NoDataValue=0',
    '--calc=(A+32768)//256',
    '--calc=(A+32768)%256//1',
    '--calc=A*256%256//1',
    '--hideNoData',
  )
  run('gdal_edit.py', '-unsetnodata', 'rgb.tif')
  run('gdal2tiles.py', '--xyz', '-r', 'near', '-z', '7-10', '-w', 'none', 'rgb.tif', 'xyz')
  run('gdal2tiles.py', '--tilesize=512', '-r', 'near', '-z', '7-9', '-w', 'none', 'rgb.tif', 'tms')
}

async function serve(options) {
  if (!existsSync(`${folder}/tms`)) bake()
  const site = await host(folder, options)
  onTestFinished(site.close)
  return site
}

async function streamed(source, up, [u, v]) {
  const kit = createLand({ ...source, reach: 60_000 }, { up, retry: { stallMs: Infinity, ms: 50 } })
  const detector = addDetector(kit.world, { at: kit.point(u, v), radius: 3000, kinds: ['landscape'] })
  kit.aim(u, v, 2500)
  do await kit.step()
  while (!kit.done() || !progressOf(kit.world, detector).done)
  return { errors: kit.errors, at: (x, y) => heightAt(kit.world, kit.point(x, y)) }
}

for (const up of ['z', 'y']) {
  testWithGdalAndSamples(
    `with ${up} up, a GeoTIFF streams GDAL's heights through a cut connection, each block once`,
    async () => {
      const site = await serve()
      const source = await geoTiffSource(`${site.url}/cog.tif`)
      const [cellX, cellY] = [source.extent[3] / 1200, source.extent[4] / 1200]
      const placeOf = (column, row) => [column * cellX, (up === 'z' ? 1200 - row : row) * cellY]
      site.trouble = (request) => site.requests.length === 3 && request.socket.destroy()
      const { at, errors } = await streamed(source, up, placeOf(836, 875))
      const right = JSON.parse(python("print(gdal.Open('cog.tif').ReadAsArray(826, 865, 20, 20).ravel().tolist())"))
      const gaps = right.map((height, i) => Math.abs(at(...placeOf(826 + (i % 20), 865 + Math.floor(i / 20))) - height))
      // Cells that are not square are resampled, which rounds a ridge off.
      expect(Math.max(...gaps)).toBeLessThan(8)
      expect(gaps.reduce((a, b) => a + b) / 400).toBeLessThan(1.5)
      const exact = await source.heights(
        { ...SQUARE, spacing: cellX, up, origin: { x: 826 * cellX, y: placeOf(0, 865)[1], z: placeOf(0, 865)[1] } },
        never,
      )
      expect([...exact.subarray(0, 20)]).toEqual(right.slice(0, 20))
      expect([errors, source.warnings, site.requests.length - new Set(site.requests).size]).toEqual([[], [], 1])
    },
  )

  testWithGdalAndSamples(`with ${up} up, tiles stream GDAL's heights in true metres, through 429 and 503`, async () => {
    const site = await serve()
    const source = await tileSource(`${site.url}/xyz/{z}/{x}/{y}.png`, WASHINGTON)
    site.trouble = (_, response) =>
      site.requests.length < 4 && response.writeHead(site.requests.length & 1 ? 429 : 503).end()
    const { at, errors } = await streamed(source, up, [0, 0])
    const places = Array.from({ length: 100 }, (_, i) => [(i % 10) * 400 - 2000, Math.floor(i / 10) * 400 - 2000])
    const right = JSON.parse(
      python(`
file = gdal.Warp('', 'cog.tif', format='MEM', dstSRS='+proj=aeqd +lon_0=-71.3033 +lat_0=44.2706', outputBounds=[-2200, -2200, 1800, 1800], width=410, height=410, resampleAlg='bilinear')
print(file.ReadAsArray()[::-1][20::41, 20::41].ravel().tolist())`),
    )
    const gaps = places.map(([east, north], i) => Math.abs(at(east, up === 'z' ? north : -north) - right[i]))
    // GDAL has resampled the tiles twice, on slopes of 30 m a pixel. A shift of one pixel would give 25 m.
    expect(gaps.reduce((a, b) => a + b) / 100).toBeLessThan(12)
    expect([errors, site.requests.length - new Set(site.requests).size]).toEqual([[], 2])
  })
}

testWithGdalAndSamples(
  "tiles of 512 pixels in TMS rows, by the game's own read, give the pixels themselves",
  async () => {
    const site = await serve()
    const source = await tileSource(`${folder}/tms/{z}/{x}/{y}.png`, {
      ...WASHINGTON,
      tms: true,
      read: (url) => readFile(url),
    })
    expect(await source.heights({ ...SQUARE, spacing: source.spacing }, never)).toBeUndefined()
    const [column, row, spacing] = [154, 326, source.spacing * 2]
    const origin = {
      x: source.extent[0] + (column * 1024 + 0.5) * source.spacing,
      y: source.extent[1] + (row * 1024 + 0.5) * source.spacing,
      z: 0,
    }
    const right = JSON.parse(
      python(
        `r, g, b, a = gdal.Open('tms/9/${column}/${row}.png').ReadAsArray()[:, :-36:-1, :35] * 1.0\nprint((r * 256 + g + b / 256 - 32768).ravel().tolist())`,
      ),
    )
    expect([...(await source.heights({ ...SQUARE, origin, spacing }, never))]).toEqual(right)
    await expect(tileSource(`${site.url}/xyz/{z}/{x}/{y}.png`, { ...WASHINGTON, longitude: 10 })).rejects.toThrow(
      /no tile here/,
    )
  },
)

testWithGdalAndSamples('a small cache forgets, and a request is aborted once nobody waits for it', async () => {
  const site = await serve()
  const source = await geoTiffSource(`${site.url}/cog.tif`, { cacheBytes: 300_000 })
  const at = (x, signal = never) => source.heights({ ...SQUARE, spacing: 66, origin: { x, y: 50_000, z: 0 } }, signal)
  for (const x of [1000, 1000, 40_000, 1000]) await at(x)
  expect(site.requests).toHaveLength(4)
  const [first, second] = [new AbortController(), new AbortController()]
  const held = new Promise((resolve) => (site.trouble = (_, response) => !resolve(response)))
  const results = Promise.allSettled([at(60_000, first.signal), at(60_000, second.signal)])
  const response = await held
  first.abort()
  await new Promise((resolve) => setTimeout(resolve, 50))
  expect(response.destroyed).toBe(false)
  await Promise.all([new Promise((resolve) => response.on('close', resolve)), second.abort()])
  expect((await results).map(({ status }) => status)).toEqual(['rejected', 'rejected'])
})

testWithGdalAndSamples('a plain GeoTIFF works with a warning, and a server without ranges gets a message', async () => {
  const [site, simple] = [await serve(), await serve({ ranges: false })]
  const [plain, optimised] = await Promise.all(['plain', 'cog'].map((name) => geoTiffSource(`${site.url}/${name}.tif`)))
  const grid = { ...SQUARE, spacing: 66, origin: { x: 9000, y: 9000, z: 0 } }
  expect(await plain.heights(grid, never)).toEqual(await optimised.heights(grid, never))
  expect(plain.warnings.join()).toMatch(/gdal_translate -of COG/)
  await expect(geoTiffSource(`${simple.url}/cog.tif`)).rejects.toThrow(/cog.tif.*serves ranges/)
  await expect(geoTiffSource(`${site.url}/none.tif`)).rejects.toMatchObject({ reason: 'missing' })
})
