import { readHeightmap } from 'nearlands/formats'
import { afterAll, expect, test, vi } from 'vitest'
import { createWorkshop } from '../support/gdal.ts'
import { readSample, samplePath, testWithGdal, testWithGdalAndSamples } from '../support/needs.ts'

const { python, bytesOf, remove } = createWorkshop()
afterAll(remove)

const SWEEP = `
gdal.PushErrorHandler('CPLQuietErrorHandler')
random, names = np.random.default_rng(1), []
types = ['Byte', 'Int16', 'UInt16', 'Int32', 'UInt32', 'Int64', 'Float32', 'Float64', 'UInt16 NBITS=11', 'Float32 NBITS=16']
packings = ['NONE', 'LZW', 'PACKBITS', 'DEFLATE', 'LZMA', 'ZSTD', 'LERC', 'LERC_DEFLATE', 'LERC_ZSTD']
tilings = ['BLOCKYSIZE=2', 'BLOCKYSIZE=128', 'TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=32']
for kind, order, packing, predictor, tiling in itertools.product(types, ['LITTLE', 'BIG'], packings, [1, 2, 3], tilings):
  name = f'{kind} ENDIANNESS={order} COMPRESS={packing} PREDICTOR={predictor} {tiling}'
  name += random.choice(['', '', ' SPARSE_OK=YES', ' BIGTIFF=YES'])
  heights = random.random((300, 21)) * (250 if kind == 'Byte' else 2000) - (0 if kind[0] in 'BU' else 500)
  void = np.nan if kind[0] == 'F' else 7
  heights[128:256] = heights[3, 2:9] = void
  masked = random.random() < 0.3
  try:
    gdal.SetConfigOption('GDAL_TIFF_INTERNAL_MASK', 'YES')
    file = gdal.GetDriverByName('GTiff').Create(name, 21, 300, 1, gdal.GetDataTypeByName(name.split()[0]), name.split()[1:])
    band = file.GetRasterBand(1)
    if not masked: band.SetNoDataValue(void)
    band.SetScale(0.5), band.SetOffset(10), band.WriteArray(heights)
    if masked: file.CreateMaskBand(gdal.GMF_PER_DATASET), band.GetMaskBand().WriteArray((random.random((300, 21)) < 0.9) * 255)
    band = file = None
    file = gdal.Open(name)
    band = file.GetRasterBand(1)
    read = np.where(band.GetMaskBand().ReadAsArray() > 0, band.ReadAsArray() * 0.5 + 10, np.nan)
    # GDAL garbles big-endian floats with predictor 3 as it writes them. Heights beyond all reason count as voids.
    read[np.abs(read - 10) >= 5e29] = np.nan
    read.astype('<f4').tofile(name + '.right')
    names.append(name)
  except RuntimeError: pass
print(json.dumps(names))`

vi.setConfig({ testTimeout: 300_000 })

testWithGdal('every way in which GDAL writes a DEM is read as GDAL reads it, or refused with the remedy', async () => {
  const names = JSON.parse(python(SWEEP))
  const wrong = []
  for (const name of names) {
    const right = new Float32Array(bytesOf(`${name}.right`).buffer)
    const { heights, message } = await readHeightmap(bytesOf(name), { format: 'tiff' }).catch((error) => error)
    const tolerance = name.includes('NBITS=16') ? 0.5 : 1e-3
    const same = heights?.every(
      (height, i) => Object.is(height, right[i]) || Math.abs(height - right[i]) < tolerance + Math.abs(height) / 1e6,
    )
    if (/LZMA|Int64|Float.*BIG COMPRESS=LERC/.test(name) ? !/gdal_translate/.test(message) : !same)
      wrong.push(`${name}: ${message ?? 'misread'}`)
  }
  expect(names.length).toBeGreaterThan(1000)
  expect(wrong.join('\n')).toBe('')
})

const FOOT = 1200 / 3937
/** A coordinate system, a cell and a place in its units, the band's unit; then the cell and the height 100 in metres, and a warning. */
const UNITS = [
  ['EPSG:32618', 30, 4e6, '', 30, 100],
  ['EPSG:32618', 30, 4e6, 'ft', 30, 30.48],
  ['EPSG:32618', 30, 4e6, 'fathom', 30, 100, /fathom/],
  ['EPSG:32618+6360', 30, 4e6, '', 30, 100 * FOOT],
  ['EPSG:2263', 10, 2e5, '', 10 * FOOT, 100, /feet/],
  ['EPSG:2263+5703', 10, 2e5, '', 10 * FOOT, 100],
  ['EPSG:2263+6360', 10, 2e5, '', 10 * FOOT, 100 * FOOT],
  ['EPSG:2222', 10, 2e5, 'm', 3.048, 100],
  ['EPSG:3857', 60, 8_399_738, '', 30, 100],
  ['ESRI:102100', 60, 8_399_738, '', 30, 100],
  ['EPSG:4326', 0.001, 60, '', 55.6, 100],
  ['EPSG:4807', 0.001, 200 / 3, '', 50.04, 100],
  ['', 0.001, 60, '', 0.001, 100, /degrees/],
]

testWithGdal('units come out as true metres, or with a warning that names them', async () => {
  const flavours = ['GEOTIFF_VERSION=1.0', 'GEOTIFF_VERSION=1.1', 'GEOTIFF_KEYS_FLAVOR=ESRI_PE']
  const cases = UNITS.flatMap((row) =>
    flavours
      .filter((flavour) => !row[0].includes('+') || !flavour.includes('ESRI'))
      .map((flavour) => [flavour, ...row]),
  )
  python(`
for i, (flavour, system, cell, y, unit) in enumerate(${JSON.stringify(cases.map((row) => row.slice(0, 5)))}):
  file = gdal.GetDriverByName('GTiff').Create(f'{i}.tif', 2, 2, 1, gdal.GDT_Int16, [flavour])
  file.SetGeoTransform([10, cell, 0, y, 0, -cell])
  if system:
    reference = osr.SpatialReference()
    reference.SetFromUserInput(system)
    file.SetSpatialRef(reference)
  if unit: file.GetRasterBand(1).SetUnitType(unit)
  file.GetRasterBand(1).Fill(100)
  file = None`)
  for (const [i, [flavour, system, , , , cell, height, warning = /^$/]] of cases.entries()) {
    const { cellSize, heights, warnings } = await readHeightmap(bytesOf(`${i}.tif`))
    expect
      .soft([cellSize.x, heights[0], warnings.join()], `${system} ${flavour}`)
      .toEqual([expect.closeTo(cell, 1), expect.closeTo(height, 3), expect.stringMatching(warning)])
  }
})

testWithGdalAndSamples('SRTM opens as it is downloaded, and a damaged archive is refused', async () => {
  python(`
import zipfile
with zipfile.ZipFile('tile.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
  archive.write(${JSON.stringify(samplePath('heightmaps/N44W072.hgt'))}, 'N44W072.hgt')
  archive.writestr('__MACOSX/._N44W072.hgt', 'x')`)
  const [zip, name] = [bytesOf('tile.zip'), 'N44W072.SRTMGL3.hgt.zip']
  const [zipped, plain] = [
    await readHeightmap(zip, { name }),
    await readHeightmap(readSample('heightmaps/N44W072.hgt'), { name: 'N44W072.hgt' }),
  ]
  expect([
    zipped.cellSize,
    zipped.warnings,
    Buffer.compare(Buffer.from(zipped.heights.buffer), Buffer.from(plain.heights.buffer)),
  ]).toEqual([plain.cellSize, [], 0])
  await expect(readHeightmap(zip.subarray(0, 9000), { name })).rejects.toThrow(/cut short/)
  await expect(readHeightmap(zip.with(9000, zip[9000] ^ 1), { name })).rejects.toThrow(/damaged|unpacks to more/)
  await expect(readHeightmap(zip, { name, maxBytes: zip.length })).rejects.toThrow(/maxBytes/)
})

test('a raw file whose sign, samples or width were probably guessed wrong gets a warning', async () => {
  const ground = (Samples, width, height, base) =>
    new Samples(width * height).map(
      (_, i) => base + 300 * Math.sin((i % width) / 17) * Math.cos(Math.floor(i / width) / 23) + 0.37,
    )
  const warningOf = async (samples, options) =>
    (await readHeightmap(samples, { name: 'a.raw', ...options })).warnings.join()
  expect(await warningOf(ground(Uint16Array, 128, 128, 32_700))).toBe('')
  expect(await warningOf(ground(Int16Array, 128, 128, 0))).toMatch(/signed: true/)
  expect(await warningOf(ground(Uint16Array, 128, 128, 32_700), { signed: true })).toMatch(/signed: false/)
  expect(await warningOf(ground(Uint16Array, 256, 64, 900))).toMatch(/width: 256/)
  expect(await warningOf(ground(Uint16Array, 64, 256, 900))).toMatch(/width: 64/)
  expect(await warningOf(ground(Float32Array, 128, 64, 900))).toMatch(/r32/)
})
