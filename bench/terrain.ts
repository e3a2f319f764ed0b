import Martini from '@mapbox/martini'
import { cutHeightmap, Terrain, TerrainMesh, Viewpoint } from 'nearlands'
import { seeded } from '../test/support/random.js'
import { collectGarbage, interleave, type Row, race, settingFor } from './measure.js'
import { loadHeights, SAMPLES as N, viewFrom } from './workloads.js'

const SPACING = 80
const SIZE = (N - 1) * SPACING

/** Visits every sample under every triangle, with the triangle's height there. Corners are column, row, height. */
function forEachCovered(
  corners: ArrayLike<number>,
  indices: Uint32Array,
  visit: (x: number, y: number, height: number) => void,
): void {
  for (let t = 0; t < indices.length; t += 3) {
    const [a, b, c] = [indices[t] * 3, indices[t + 1] * 3, indices[t + 2] * 3]
    const [ax, ay, bx, by, cx, cy] = [
      corners[a],
      corners[a + 1],
      corners[b],
      corners[b + 1],
      corners[c],
      corners[c + 1],
    ]
    const area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
    for (let y = Math.min(ay, by, cy); area !== 0 && y <= Math.max(ay, by, cy); y++) {
      for (let x = Math.min(ax, bx, cx); x <= Math.max(ax, bx, cx); x++) {
        const wb = ((x - ax) * (cy - ay) - (y - ay) * (cx - ax)) / area
        const wc = ((bx - ax) * (y - ay) - (by - ay) * (x - ax)) / area
        if (wb >= 0 && wc >= 0 && wb + wc <= 1)
          visit(x, y, corners[a + 2] * (1 - wb - wc) + corners[b + 2] * wb + corners[c + 2] * wc)
      }
    }
  }
}

/** A mesh's height over each sample. It throws if a sample is left uncovered. */
function surfaceOf(parts: { corners: ArrayLike<number>; indices: Uint32Array }[]): Float64Array {
  const surface = new Float64Array(N * N).fill(NaN)
  for (const { corners, indices } of parts) {
    forEachCovered(corners, indices, (x, y, height) => {
      surface[y * N + x] = height
    })
  }
  if (surface.some(Number.isNaN)) throw new Error('a mesh has a hole')
  return surface
}

function partOf({ origin }: Terrain, { positions, vertexCount, indices, indexCount }: TerrainMesh) {
  const shift = [origin.x, origin.y]
  const corners = positions
    .slice(0, vertexCount * 3)
    .map((value, i) => (i % 3 === 2 ? value : (value + shift[i % 3]) / SPACING))
  return { corners, indices: indices.slice(0, indexCount) }
}

export function run(): Row[] {
  const { heights, source } = loadHeights()
  const martini = new Martini(N)
  let terrain = new Terrain({ heights, spacing: SPACING })
  let tile = martini.createTile(heights)
  const mesh = new TerrainMesh()
  const worstError = (surface: Float64Array): number =>
    surface.reduce((most, height, i) => Math.max(most, Math.abs(height - heights[i])), 0)
  const martiniError = (setting: number): number => {
    const { vertices, triangles } = tile.getMesh(setting)
    const corners = new Float32Array(vertices.length * 1.5).map((_, i) => {
      const vertex = Math.floor(i / 3) * 2
      return i % 3 < 2 ? vertices[vertex + (i % 3)] : heights[vertices[vertex + 1] * N + vertices[vertex]]
    })
    return worstError(surfaceOf([{ corners, indices: triangles }]))
  }
  const peer = '@mapbox/martini'
  const wholeMap = new Viewpoint().setRect(0, 0, SIZE, SIZE, 1080)
  const rows = [
    race({
      work: `Prepare 1025² ${source} heights`,
      peer,
      atLeast: 1.25,
      rounds: 24,
      prepare: collectGarbage,
      ours: () => (terrain = new Terrain({ heights, spacing: SPACING })),
      theirs: () => (tile = martini.createTile(heights)),
      check() {
        const ours = worstError(
          surfaceOf([partOf(terrain, terrain.mesh(new Viewpoint().setRect(0, 0, 1, 1, 1080), mesh))]),
        )
        if (ours + martiniError(0) > 0) throw new Error('at full detail, a mesh is not the data')
      },
    }),
  ]

  // Both make as many triangles; nearlands makes them for a camera, and morphs them.
  const { viewpoint } = viewFrom([SIZE * 0.3, SIZE * 0.3, 2500], [SIZE, SIZE, 0], 1e6)
  for (const pixelError of [1, 4]) {
    const triangles = terrain.mesh(viewpoint, mesh, { pixelError }).indexCount / 3
    const setting = settingFor(-triangles, 0, 300, (error) => -tile.getMesh(error).triangles.length / 3)
    const counts = [triangles, tile.getMesh(setting).triangles.length / 3]
    const times = interleave([() => terrain.mesh(viewpoint, mesh, { pixelError }), () => tile.getMesh(setting)], 60)
    const [ours, theirs] = times.map((ms, side) => counts[side] / ms / 1000)
    const work = `Triangles a second, at ${Math.round(triangles / 1000)},000`
    rows.push({
      work,
      peer,
      ours: `${ours.toFixed(0)} M`,
      theirs: `${theirs.toFixed(0)} M`,
      value: ours / theirs,
      unit: '×',
      atLeast: 1,
    })
  }

  // An orthographic view spreads the error evenly, as martini does.
  // The measured error is one sample's, so the ratio jumps about from one setting to the next.
  const ratios = [4, 7, 10, 15, 25, 40, 60, 100].map((metres) => {
    terrain.mesh(wholeMap, mesh, { pixelError: metres * wholeMap.pixelScale })
    const error = worstError(surfaceOf([partOf(terrain, mesh)]))
    return mesh.indexCount / tile.getMesh(settingFor(error, 0, error, martiniError)).triangles.length
  })
  const mean = ratios.reduce((sum, ratio) => sum + ratio) / ratios.length
  for (const [which, value] of Object.entries({ mean, worst: Math.max(...ratios) })) {
    rows.push({ work: `Triangles at the same error, ${which} of 8`, peer, ours: '', value, unit: '×', atMost: 1.5 })
  }

  const cut = cutHeightmap({ width: N, height: N, heights }, { samples: 129, spacing: SPACING })
  const patches = Array.from({ length: 64 }, (_, i) => cut.patch(i % 8, i >> 3)).flatMap((options) =>
    options ? [new Terrain(options)] : [],
  )
  const screenError = (terrains: Terrain[]): number => {
    const random = seeded(1)
    const errors = Array.from({ length: 40 }, (_, i) => {
      const [x, y] = [random() * SIZE, random() * SIZE]
      const z = terrain.heightAt({ x, y }) + 20 + random() ** 2 * 4000
      const view = viewFrom([x, y, z], [SIZE / 2, SIZE / 2, 0], 1e6).viewpoint
      const pixelError = 1 << (i % 4)
      const surface = surfaceOf(terrains.map((patch) => partOf(patch, patch.mesh(view, mesh, { pixelError }))))
      const angleAt = (k: number): number =>
        Math.abs(surface[k] - heights[k]) /
        Math.sqrt(((k % N) * SPACING - x) ** 2 + (Math.floor(k / N) * SPACING - y) ** 2 + (heights[k] - z) ** 2)
      return (surface.reduce((most, _, k) => Math.max(most, angleAt(k)), 0) * view.pixelScale) / pixelError
    })
    return Math.max(...errors)
  }
  return [
    ...rows,
    { work: 'Worst error over pixelError, one patch', ours: '', value: screenError([terrain]), unit: '×', atMost: 2 },
    { work: 'Worst error over pixelError, 64 patches', ours: '', value: screenError(patches), unit: '×' },
  ]
}
