import { crc32, deflateSync } from 'node:zlib'
import { addDetector, addGroundTexture, groundTextureAt, progressOf } from 'nearlands'
import { imagerySource } from 'nearlands/formats'
import { afterAll, expect, test } from 'vitest'
import { createWorkshop } from '../support/gdal.ts'
import { createLand, sourceOf } from '../support/landscape.ts'
import { testWithGdal } from '../support/needs.ts'

const { python, run, bytesOf, remove } = createWorkshop()
afterAll(remove)
const PLACE = { longitude: 8.02, latitude: 46.52, minZoom: 12, maxZoom: 14 }

/** White dots on a dark picture in degrees, and where GDAL's own transform puts each, in true metres from the origin. */
const BAKE = `
file = gdal.GetDriverByName('GTiff').Create('photo.tif', 1600, 1600, 3)
file.SetGeoTransform([8, 25e-6, 0, 46.54, 0, -25e-6]), file.SetProjection('EPSG:4326')
dots, picture = [(37, 51), (200, 200), (311, 95), (150, 333)], np.zeros((400, 400))
for x, y in dots: picture[y - 2:y + 3, x - 2:x + 3] = 200
for band in range(3): file.GetRasterBand(band + 1).WriteArray(np.kron(picture, np.ones((4, 4))) + band * 20)
file = None
degrees, mercator = osr.SpatialReference(), osr.SpatialReference()
degrees.ImportFromEPSG(4326), mercator.ImportFromEPSG(3857), degrees.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
at = lambda *place: np.array(osr.CoordinateTransformation(degrees, mercator).TransformPoint(*place)[:2])
print(json.dumps([list((at(8 + (x + .5) * 1e-4, 46.54 - (y + .5) * 1e-4) - at(8.02, 46.52)) * np.cos(np.radians(46.52))) for x, y in dots]))`
const CONVERT = `
import glob
for name in glob.glob('tiles/*/*/*.png'):
  gdal.Translate(name[:-3] + 'jpg', name, bandList=[1, 2, 3]), gdal.Translate(name[:-3] + 'webp', name)`

testWithGdal('imagery lies within a texel of where GDAL puts it, as PNG, JPEG and lossy WebP', async () => {
  const dots = JSON.parse(python(BAKE))
  run('gdal2tiles.py', '--xyz', '-z', '12-14', '-w', 'none', 'photo.tif', 'tiles')
  python(CONVERT)
  for (const [type, up] of [
    ['png', 'z'],
    ['jpg', 'y'],
    ['webp', 'z'],
  ]) {
    const source = await imagerySource(`tiles/{z}/{x}/{y}.${type}`, { ...PLACE, read: bytesOf })
    const kit = createLand({ heights: sourceOf(() => 0), spacing: 30 }, { up })
    const photo = addGroundTexture(kit.world, kit.land, { name: 'photo', ...source })
    const detector = addDetector(kit.world, { at: kit.point(0, 0), radius: 2600, kinds: ['photo'] })
    do await kit.step()
    while (!progressOf(kit.world, detector).done)
    const at = (east, north) => groundTextureAt(kit.world, photo, kit.point(east, up === 'z' ? north : -north))
    for (const [east, north] of dots) {
      const offsets = Array.from({ length: 41 * 41 }, (_, i) => [(i % 41) * 2 - 40, Math.floor(i / 41) * 2 - 40])
      const lit = offsets.filter(([x, y]) => at(east + x, north + y)[0] > 100)
      const middle = [0, 1].map((axis) => lit.reduce((sum, offset) => sum + offset[axis], 0) / lit.length)
      expect(Math.hypot(...middle)).toBeLessThan(source.spacing)
    }
    expect(Math.max(...at(300, -300).map((value, k) => Math.abs(value - [0, 20, 40, 255][k])))).toBeLessThan(5)
    if (type !== 'jpg') expect(at(2000, 0)[3]).toBe(0)
    expect(kit.errors).toEqual([])
  }
})

test.each([
  [[0xff, 0xd8, 0xff, 0xe0, 0], /JPEG image that is damaged/],
  [[71, 73, 70, 56], /no PNG, JPEG or WebP/],
])('a tile that is no picture is refused with the cause', async (bytes, message) => {
  await expect(imagerySource('{z}/{x}/{y}', { ...PLACE, read: () => Uint8Array.from(bytes) })).rejects.toThrow(message)
})

function pngOf(rgba) {
  const number = (value) => Buffer.from(Uint32Array.of(value).buffer).reverse()
  const chunk = (name, data) => {
    const body = Buffer.concat([Buffer.from(name), data])
    return Buffer.concat([number(data.length), body, number(crc32(body))])
  }
  const row = [0, ...Array(16).fill(rgba).flat()]
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from([0, 0, 0, 16, 0, 0, 0, 16, 8, 6, 0, 0, 0])),
    chunk('IDAT', deflateSync(Buffer.from(Array(16).fill(row).flat()))),
    chunk('IEND', Buffer.alloc(0)),
  ])
}

test.each([
  ['a clear tile shows the coarser one', [9, 9, 9, 0], [0, 200, 0, 255], [0, 200, 0, 255]],
  ['a soft rim leaves no seam', [250, 0, 0, 51], [0, 200, 0, 255], [50, 160, 0, 255]],
  ['a layer that is half clear at every zoom stays so', [250, 0, 0, 128], [0, 200, 0, 128], [250, 0, 0, 128]],
  ['what is clear at every zoom stays clear', [9, 9, 9, 0], [9, 9, 9, 0], [0, 0, 0, 0]],
])('%s', async (_, fine, coarse, right) => {
  const read = (url) => pngOf(url.startsWith('14/') ? fine : coarse)
  const { texels, spacing } = await imagerySource('{z}/{x}/{y}', { ...PLACE, read })
  const grid = { origin: { x: 0, y: 0, z: 0 }, spacing, samples: 2, up: 'z' }
  const values = await texels(grid, new AbortController().signal)
  expect(Array.from(values.subarray(0, 4), Math.round)).toEqual(right)
})
