import { readSample } from './needs.ts'
import { seeded } from './random.ts'

export function gridOf(samples, heightAt) {
  return Float32Array.from({ length: samples * samples }, (_, i) => heightAt(i % samples, Math.floor(i / samples)))
}

export const hills = (x, y) =>
  30 * Math.sin(x * 0.11) * Math.cos(y * 0.07) + 6 * Math.sin(x * 0.53 + y * 0.41) + Math.sin(x * y)

/** Heights by column and row, meant for 65 samples a side. */
export const SHAPES = {
  hills,
  ramp: (x) => x * 40,
  spike: (x, y) => (x === 31 && y === 33 ? 900 : 0),
  cliff: (x, y) => (x + y * 0.3 > 40 ? 500 : 0),
  noise: (x, y) => seeded(x * 1000 + y)() * 60,
}

/** Heights by column and row from the real SRTM tile, read without the library. */
export function realHeights() {
  const view = new DataView(readSample('heightmaps/N44W072.hgt').buffer)
  return (x, y) => view.getInt16(((y + 760) * 1201 + x + 740) * 2)
}

/** The mesh's triangles as [u, v, h] corners, whichever axis is up. */
export function trianglesOf(mesh, up = 'z') {
  const corner = (index) => {
    const [x, y, z] = mesh.positions.subarray(mesh.indices[index] * 3, mesh.indices[index] * 3 + 3)
    return up === 'z' ? [x, y, z] : [x, z, y]
  }
  return Array.from({ length: mesh.indexCount / 3 }, (_, t) => [corner(t * 3), corner(t * 3 + 1), corner(t * 3 + 2)])
}

export const doubleArea = ([a, b, c]) => (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

/** The mesh's height over every sample, by interpolating in its triangles. */
export function rasterise(triangles, samples, spacing) {
  const heights = new Float64Array(samples * samples).fill(NaN)
  for (const triangle of triangles) {
    const [a, b, c] = triangle.map(([u, v, h]) => [Math.round(u / spacing), Math.round(v / spacing), h])
    const area = doubleArea([a, b, c])
    for (let y = Math.min(a[1], b[1], c[1]); area !== 0 && y <= Math.max(a[1], b[1], c[1]); y++) {
      for (let x = Math.min(a[0], b[0], c[0]); x <= Math.max(a[0], b[0], c[0]); x++) {
        const wa = doubleArea([[x, y], b, c]) / area
        const wb = doubleArea([a, [x, y], c]) / area
        const wc = doubleArea([a, b, [x, y]]) / area
        if (wa >= 0 && wb >= 0 && wc >= 0) heights[y * samples + x] = wa * a[2] + wb * b[2] + wc * c[2]
      }
    }
  }
  return heights
}

/** The directed edges that no other triangle runs the other way, with corners compared by value. */
export function openEdges(triangles) {
  const edges = new Map()
  for (const triangle of triangles) {
    for (let i = 0; i < 3; i++) {
      const from = triangle[i]
      const to = triangle[(i + 1) % 3]
      if (edges.has(`${from}>${to}`)) throw new Error(`the edge ${from}>${to} is used twice in one direction`)
      if (!edges.delete(`${to}>${from}`)) edges.set(`${from}>${to}`, [from, to])
    }
  }
  return [...edges.values()]
}
