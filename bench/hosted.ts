// The share of a 16,385² Cloud-Optimised GeoTIFF that a first view fetches. It needs GDAL and NEARLANDS_SAMPLES.
import { statSync } from 'node:fs'
import { createWorld } from 'bitecs'
import { addLandscape, addViewer, attachNearlands, progressOf, updateNearlands } from 'nearlands'
import { geoTiffSource } from 'nearlands/formats'
import { createWorkshop, host } from '../test/support/gdal.js'
import type { Row } from './measure.js'
import { viewFrom } from './workloads.js'

const COG = '-of COG -co BLOCKSIZE=256 -co COMPRESS=DEFLATE -co PREDICTOR=YES -co NUM_THREADS=2'.split(' ')

export async function run(): Promise<Row[]> {
  const { folder, run: command, remove } = createWorkshop()
  command(
    'gdal_translate',
    ...COG,
    '-outsize',
    '16385',
    '16385',
    '-r',
    'bilinear',
    `${process.env.NEARLANDS_SAMPLES}/heightmaps/N44W072.hgt`,
    'large.tif',
  )
  const site = await host(folder)
  const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] } })
  const land = addLandscape(world, { ...(await geoTiffSource(`${site.url}/large.tif`)), reach: 100_000 })
  // 100 m above Mount Washington.
  addViewer(world, viewFrom([55_300, 30_100, 2000], [50_000, 40_000, 1000], 2e5).viewpoint)
  do await new Promise((resolve) => setTimeout(resolve, 5, updateNearlands(world)))
  while (!progressOf(world, land).done)
  const { size } = statSync(`${folder}/large.tif`)
  site.close()
  remove()
  const ours = `${(site.sent / 1e6).toFixed(2)} of ${(size / 1e6).toFixed(0)} MB, in ${site.requests.length} requests`
  return [{ work: 'The first view of a 16,385² GeoTIFF', ours, value: (site.sent / size) * 100, unit: '%', atMost: 2 }]
}
