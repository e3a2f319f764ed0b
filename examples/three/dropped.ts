// A dropped heightmap as a landscape's source.
import { heightmapSource, readHeightmap } from 'nearlands/formats'

const WOULD_WORK = 'Drop a grey PNG, a GeoTIFF, or an .hgt, .asc or .r16 file.'

export async function readDropped(file: File) {
  // The reader's own advice is about its options, which a visitor cannot set.
  const map = await readHeightmap(await file.arrayBuffer(), { name: file.name }).catch((cause) => {
    throw new Error(`${file.name} could not be read as a heightmap. ${WOULD_WORK}`, { cause })
  })
  let [lowest, highest] = [Infinity, -Infinity]
  for (const height of map.heights)
    if (!Number.isNaN(height)) [lowest, highest] = [Math.min(lowest, height), Math.max(highest, height)]
  // A plain picture has no units, so it gets cells of 20 m and the height of these mountains.
  const scale = map.cellSize
    ? {}
    : {
        spacing: 20,
        heightScale: 1500 / (highest - lowest || 1),
        origin: { x: 0, y: (-1500 * lowest) / (highest - lowest || 1), z: 0 },
      }
  const source = heightmapSource(map, { ...scale, up: 'y' })
  return { source, middle: { x: (map.width * source.spacing) / 2, y: 0, z: (map.height * source.spacing) / 2 } }
}
