// The readers have no peer that does the same job. These rows show that ten times the input costs about ten times as much.
import { deflateSync } from 'node:zlib'
import { encode } from 'fast-png'
import { writeArrayBuffer } from 'geotiff'
import { readHeightmap, readTiled } from 'nearlands/formats'
import { seeded } from '../test/support/random.js'
import { collectGarbage, duration, median, type Row } from './measure.js'

const random = seeded(1)
const groundOf = (side: number): Uint16Array =>
  new Uint16Array(side * side).map((_, i) => 9000 + Math.sin(i / 50) * 4000 + random() * 40)

/** Each makes a file for a side, and returns what reads it and gives the number of samples or tiles. */
const FILES: Record<string, (side: number) => () => Promise<number>> = {
  PNG: (side) => heights('a.png', encode({ width: side, height: side, depth: 16, channels: 1, data: groundOf(side) })),
  '.r16': (side) => heights('a.r16', groundOf(side)),
  '.asc': (side) => heights('a.asc', Buffer.from(`ncols ${side}\nnrows ${side}\n${groundOf(side).join(' ')}`)),
  GeoTIFF: (side) => heights('a.tif', new Uint8Array(writeArrayBuffer(groundOf(side), { width: side, height: side }))),
  '.tmx': (side) => {
    const objects = Array.from(
      { length: (side * side) / 50 },
      (_, i) => `<object id="${i + 1}" x="${i}" y="3" width="4" height="5"/>`,
    )
    const tiles = deflateSync(Uint32Array.from(groundOf(side), (value) => 1 + (value % 9))).toString('base64')
    const layer = `<layer width="${side}" height="${side}"><data encoding="base64" compression="zlib">${tiles}</data></layer>`
    const bytes = Buffer.from(
      `<map tilewidth="8" tileheight="8">${layer}<objectgroup>${objects.join('\n')}</objectgroup></map>`,
    )
    return async () =>
      (await readTiled('a.tmx', { read: () => bytes })).chunks.reduce((sum, { data }) => sum + data.gids.length, 0)
  },
}

function heights(name: string, bytes: ArrayBufferView): () => Promise<number> {
  return async () => (await readHeightmap(bytes, { name })).heights.length
}

/** The time, and the memory in use at the end, garbage included. */
async function cost(side: number, read: () => Promise<number>): Promise<[number, number]> {
  const inUse = (): number => process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers
  const runs: [number, number][] = []
  for (let run = 0; run < 5; run++) {
    for (let i = 0; i < 2; i++) await new Promise((resolve) => setTimeout(() => resolve(collectGarbage()), 20))
    const [before, start] = [inUse(), performance.now()]
    if ((await read()) !== side * side) throw new Error('samples were lost')
    runs.push([performance.now() - start, inUse() - before])
  }
  return [median(runs.map(([ms]) => ms)), median(runs.map(([, bytes]) => bytes))]
}

export async function run(): Promise<Row[]> {
  const rows: Row[] = []
  for (const [name, make] of Object.entries(FILES)) {
    const [usual, large] = [await cost(1025, make(1025)), await cost(3241, make(3241))]
    const [ours, theirs] = [large, usual].map(([ms, bytes]) => `${duration(ms)}, ${Math.round(bytes / 1e6)} MB`)
    rows.push({
      work: `Read ${name}, ten times 1025²`,
      ours,
      peer: 'itself at 1025²',
      theirs,
      value: large[0] / usual[0],
      unit: '× the time',
    })
  }
  return rows
}
