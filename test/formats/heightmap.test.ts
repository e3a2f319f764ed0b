import { createHash } from 'node:crypto'
import { crc32, deflateSync, gzipSync } from 'node:zlib'
import { encode } from 'fast-png'
import { writeArrayBuffer } from 'geotiff'
import { readHeightmap } from 'nearlands/formats'
import { expect, test } from 'vitest'
import { FUZZ_RUNS, isCleanError, mutate } from '../support/fuzz.ts'
import { readSample, testWithSamples } from '../support/needs.ts'
import { gridOf, hills } from '../support/terrains.ts'

const jsonSample = (path) => JSON.parse(Buffer.from(readSample(path)).toString())
const read = (bytes, name, options) =>
  readHeightmap(typeof bytes === 'string' ? Buffer.from(bytes) : bytes, { name, ...options })
const heightsOf = async (...args) => [...(await read(...args)).heights]
const png = (channels, data, depth = 8) =>
  encode({
    width: 2,
    height: data.length / channels / 2,
    channels,
    depth,
    data: (depth > 8 ? Uint16Array : Uint8Array).from(data),
  })
const ASC = 'ncols 3\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value -1\n1.5 2 3\n4 -1 6\n'
const SMOOTH = gridOf(33, (x, y) => hills(x, y) * 20 + 3000)

function pngWith(width, height, packed) {
  const chunk = (type, data) => {
    const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
    whole.writeUInt32BE(data.length)
    whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4)
    return whole
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0])
  header.writeUInt32BE(width, 0)
  header.writeUInt32BE(height, 4)
  return Buffer.concat([
    png(1, [0, 0]).subarray(0, 8),
    chunk('IHDR', header),
    chunk('IDAT', packed),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

testWithSamples('real heightmaps read as GDAL reads them, whatever the case of their names', async () => {
  for (const [name, expected] of Object.entries(jsonSample('heightmaps/expected.json'))) {
    const { width, height, heights, warnings } = await read(readSample(`heightmaps/${name}`), name.toUpperCase())
    const known = heights.filter((value) => !Number.isNaN(value)).sort()
    expect([name, width, height, heights.length - known.length, warnings]).toEqual([
      name,
      expected.width,
      expected.height,
      expected.voids,
      [],
    ])
    expect([known[0], known.at(-1)]).toEqual([expect.closeTo(expected.min, 2), expect.closeTo(expected.max, 2)])
    for (const [column, row, value] of expected.samples) expect(heights[row * width + column]).toBeCloseTo(value, 2)
  }
})

testWithSamples('cell sizes come in metres, and real files that are cut short are refused', async () => {
  const cellOf = async (name) => (await read(readSample(`heightmaps/${name}`), name)).cellSize
  expect(await cellOf('N44W072.hgt')).toEqual({ x: expect.closeTo(66.1, 1), y: expect.closeTo(92.7, 1) })
  expect(await cellOf('srtm-crop-int16.tif')).toEqual({ x: expect.closeTo(66.1, -0.3), y: expect.closeTo(92.7, 1) })
  expect([await cellOf('hugo_site.asc'), await cellOf('hugo-float32.tif'), await cellOf('fuji.png')]).toEqual([
    { x: 10, y: 10 },
    { x: 10, y: 10 },
    undefined,
  ])
  for (const name of Object.keys(jsonSample('heightmaps/expected.json'))) {
    const bytes = readSample(`heightmaps/${name}`)
    for (const share of [0.01, 0.5, 0.97])
      await expect(read(bytes.subarray(0, bytes.length * share), name)).rejects.toThrow(
        new RegExp(`${name}.*cut short`),
      )
  }
})

testWithSamples('every PngSuite image keeps all its bits, or is refused clearly', async () => {
  let hashed = 0
  for (const [name, expected] of Object.entries(jsonSample('pngsuite/expected.json'))) {
    const reading = read(readSample(`pngsuite/${name}`), name, { encoding: 'grey' })
    if (expected.interlaced && expected.depth < 8) await expect(reading).rejects.toThrow(/without interlacing/)
    else {
      const { width, height, heights } = await reading
      expect([name, width, height]).toEqual([name, expected.width, expected.height])
      if (name[4] !== '0') continue
      expect(
        createHash('sha256')
          .update(Buffer.from(Uint16Array.from(heights).buffer).swap16())
          .digest('hex'),
      ).toBe(expected.sha256)
      hashed++
    }
  }
  expect(hashed).toBeGreaterThan(35)
  for (const name of ['basn2c08', 'basn3p08', 'basn6a16', 'f00n2c08'])
    await expect(read(readSample(`pngsuite/${name}.png`), name)).rejects.toThrow(/pass encoding/)
})

test('grey saved as RGB, RGBA or a palette is grey, with a warning of terraces', async () => {
  const paletted = encode({
    width: 2,
    height: 1,
    depth: 8,
    channels: 1,
    data: Uint8Array.of(1, 0),
    palette: [
      [200, 200, 200],
      [7, 7, 7],
    ],
  })
  for (const bytes of [png(3, [7, 7, 7, 200, 200, 200]), png(4, [7, 7, 7, 255, 200, 200, 200, 255]), paletted]) {
    expect(await read(bytes, 'a.png')).toMatchObject({
      heights: Float32Array.of(7, 200),
      warnings: [expect.stringMatching(/^a.png: .*terraces/)],
    })
  }
  expect(await read(png(3, [1, 1, 1, 65534, 65534, 65534], 16))).toMatchObject({
    heights: Float32Array.of(1, 65534),
    warnings: [],
  })
})

test('voids become NaN in every format', async () => {
  expect(await heightsOf(png(4, [1, 134, 170, 255, 9, 9, 9, 0]))).toEqual([1, NaN])
  expect(await heightsOf(png(3, [128, 5, 128, 0, 0, 0]))).toEqual([5.5, NaN])
  expect(await heightsOf(png(2, [9, 255, 9, 0]), 'a.png', { transparentVoids: true })).toEqual([9, NaN])
  await expect(heightsOf(Buffer.alloc(1000, 1), 'a.hgt')).rejects.toThrow(/it is cut short: it has 1000 bytes/)
  expect(await heightsOf(Buffer.from([0, 1, 128, 0, 255, 254, 1, 0]), 'a.hgt')).toEqual([1, NaN, -2, 256])
  expect(await heightsOf(Float32Array.of(1, -3.4e38, Infinity, -9999), 'a.r32', { noData: -9999 })).toEqual([
    1,
    NaN,
    NaN,
    NaN,
  ])
})

test('a raw file gets its size worked out, or the option that settles it is named', async () => {
  expect(await read(new Uint16Array(25), 'a.raw')).toMatchObject({ width: 5, height: 5 })
  expect(await read(new Uint8Array(25), 'a.raw')).toMatchObject({
    width: 5,
    warnings: [expect.stringMatching(/terraces/)],
  })
  await expect(read(new Float32Array(25), 'a.raw')).rejects.toThrow(/format: 'r8' or 'r32'/)
  await expect(read(new Uint16Array(24), 'a.r16')).rejects.toThrow(/width and height/)
  expect(await read(new Uint16Array(24), 'a.r16', { width: 6 })).toMatchObject({ height: 4 })
  expect(await heightsOf(Int16Array.of(9, -3, 4).subarray(1), 'a.raw', { width: 2, height: 1, signed: true })).toEqual([
    -3, 4,
  ])
})

test.each([
  ['a.r16', Uint16Array, 'swap16'],
  ['a.r32', Float32Array, 'swap32'],
])('a byte-swapped file gets a warning: %s', async (name, Type, swap) => {
  for (const ground of [SMOOTH, SMOOTH.map(Math.round)]) {
    const swapped = Buffer.from(Type.from(ground).buffer)[swap]()
    expect((await read(swapped, name)).warnings).toEqual([expect.stringMatching(/byteOrder: 'big'/)])
    expect(await read(swapped, name, { byteOrder: 'big' })).toMatchObject({
      heights: Float32Array.from(Type.from(ground)),
      warnings: [],
    })
  }
})

test.each(
  [
    `\ufeff${ASC}`,
    ASC.replaceAll('\n', '\r\n'),
    ASC.replaceAll('\n', '\r'),
    ASC.replaceAll(' ', '\t'),
    ASC.toUpperCase(),
    `\n${ASC.replaceAll('\n', ' \n\n')}\x1a`,
    ASC.replace('2 3\n4', '2\n3 4'),
    ASC.replace('1.5', '1,5'),
    ASC.replace('1.5', '15E-1'),
    ASC.replace('NODATA_value -1\n', '').replace('-1', '-9999'),
    ASC.replaceAll('-1', 'nan'),
    Buffer.from(`\ufeff${ASC}`, 'utf16le'),
  ].map((text) => [text]),
)('an ordinary .asc just works: %#', async (text) => {
  expect(await read(text, 'Höhen.txt')).toEqual({
    width: 3,
    height: 2,
    heights: Float32Array.of(1.5, 2, 3, 4, NaN, 6),
    cellSize: { x: 10, y: 10 },
    warnings: [],
  })
})

test('a GeoTIFF whose rows run north is turned over', async () => {
  const tiff = (step) =>
    writeArrayBuffer([1, 2, 3, 4], {
      width: 2,
      height: 2,
      ModelPixelScale: [5, step, 0],
      ModelTiepoint: [0, 0, 0, 0, 0, 0],
      GTModelTypeGeoKey: 1,
      ProjectedCSTypeGeoKey: 32618,
    })
  expect(await read(await tiff(7), 'a.tif')).toMatchObject({
    heights: Float32Array.of(1, 2, 3, 4),
    cellSize: { x: 5, y: 7 },
  })
  expect(await heightsOf(await tiff(-7), 'a.tif')).toEqual([3, 4, 1, 2])
})

test.each([
  ['', 'a.png', /empty/],
  ['\n<!DOCTYPE html><title>404</title>  ', 'a.r16', /HTML page/],
  ['{"error": "gone"} ', 'a.raw', /it is text/],
  [gzipSync(ASC), 'a.asc', /gzip/],
  ['hello there', 'a.png', /not a PNG/],
  ['hello there', 'a.tif', /not a TIFF/],
  ['hello there', 'a.doc', /Pass format/],
  [ASC.replace('4 ', '4x '), 'a.asc', /line 8 has "4x"/],
  [`${ASC}7`, 'a.asc', /past the 3 × 2/],
  [ASC.replace('3\nnrows 2', '16000\nnrows 16000'), 'a.asc', /cut short/],
  [ASC.replace('3\nnrows 2', '16386\nnrows 16386'), 'a.asc', /Raise maxSamples/],
  [pngWith(70_000, 70_000, deflateSync(Buffer.alloc(9))), 'a.png', /Raise maxSamples/],
  [pngWith(16_000, 16_000, deflateSync(Buffer.alloc(9))), 'a.png', /cut short/],
  [pngWith(2, 2, deflateSync(Buffer.alloc(5e7))), 'a.png', /more than the 6 bytes/],
])('a bad file gets an error with its name and the cause: %#', async (bytes, name, cause) => {
  await expect(read(bytes, name)).rejects.toThrow(new RegExp(`cannot read ${name}: .*${cause.source}`))
})

test('the limits are options', async () => {
  await expect(read(ASC, 'a.asc', { maxBytes: 10 })).rejects.toThrow(/maxBytes/)
  await expect(read(new Uint16Array(25), 'a.r16', { maxSamples: 24 })).rejects.toThrow(/maxSamples/)
})

test('damaged files are read whole or refused cleanly, and a damaged PNG is never misread', async () => {
  const files = {
    'a.asc': Buffer.from(ASC),
    'a.png': png(1, [1, 2, 3, 400], 16),
    'a.hgt': Buffer.alloc(50, 1),
    'a.raw': Buffer.alloc(50, 1),
  }
  for (const [name, bytes] of Object.entries(files)) {
    for (let seed = 0; seed < FUZZ_RUNS; seed++) {
      const result = await read(mutate(bytes, seed), name).catch((error) => error)
      if (result instanceof Error) expect(isCleanError(result), `${seed} ${result.message}`).toBe(true)
      else if (name === 'a.png') expect([...result.heights]).toEqual([1, 2, 3, 400])
      else expect(result.heights).toHaveLength(result.width * result.height)
    }
  }
})
