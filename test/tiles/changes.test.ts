import { readFile } from 'node:fs/promises'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { readLdtk } from '../../src/formats.ts'
import {
  addDetector,
  addTileMap,
  componentsOf,
  defineKind,
  findPath,
  forEachTile,
  getTile,
  loadState,
  moveAndSlide,
  observeChanges,
  saveState,
  setTile,
  streamStats,
  tilesAt,
  updateNearlands,
} from '../../src/index.ts'
import { samplePath, testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'
import { createGame, gameOn, mapOf, readFiles, tileset } from '../support/tiles.ts'

const inFile = (x, y) => (x >= 0 && y >= 0 && x < 40 && y < 40 && (x + y) % 3 ? 7 + (x % 5) : 0)
const generated = (x, y) => ((x ^ y) & 4 ? 20 + (y & 3) : 0)
const FARM = mapOf(40, { Ground: inFile, Empty: () => 0 })
const copyOf = (world) => JSON.parse(JSON.stringify(saveState(world)))
async function settle(world) {
  for (let i = 0; i < 8; i++) await new Promise((resolve) => setTimeout(resolve, 2, updateNearlands(world)))
}

/** What a renderer would have on its screen: it draws a chunk again only when its revision rises. */
function watchChunks(world) {
  const [chunks, counts] = [new Map(), { spawns: 0 }]
  const draw = (data) => {
    const tiles = []
    forEachTile(data, ({ column, row, id }) => tiles.push([`${data.layer} ${column} ${row}`, id + 1]))
    return { data, revision: data.revision, tiles }
  }
  const spawn = (eid, { data }) => void chunks.set(eid, draw(data, counts.spawns++))
  defineKind(world, 'tiled-chunk', { spawn, despawn: (eid) => chunks.delete(eid) })
  const screen = () => {
    for (const [eid, { data, revision }] of chunks) if (data.revision !== revision) chunks.set(eid, draw(data))
    return new Map([...chunks.values()].flatMap(({ tiles }) => tiles))
  }
  return { screen, counts }
}

test('every cell is what was set, else the file, else what is generated: read, drawn, told, asked and saved', async () => {
  for (let seed = 1; seed <= 6; seed++) {
    const random = seeded(seed)
    const cell = () => Math.floor(random() * 120) - 40
    const model = new Map()
    const expected = (layer, x, y) =>
      model.get(`${layer} ${x} ${y}`) ?? (layer === 'Ground' ? inFile(x, y) || generated(x, y) : 0)
    let save
    for (let life = 0; life < 4; life++) {
      const { world, errors } = createGame()
      if (save && life % 2) loadState(world, save)
      const map = addTileMap(world, await readFiles({ 'map.tmj': FARM }), { generate: { Ground: generated } })
      if (save && life % 2 === 0) loadState(world, save)
      const { screen } = watchChunks(world)
      const detector = addDetector(world, { at: { x: 0, y: 0 }, size: [400, 400] })
      const boxes = []
      observeChanges(world, ({ type, entity, box }) => type === 'tiles' && entity === map && boxes.push(box))
      for (let step = 0; step < 12; step++) {
        const [atX, atY] = [cell(), cell()]
        Object.assign(componentsOf(world).Detector.x, { [detector]: atX * 16 })
        Object.assign(componentsOf(world).Detector.y, { [detector]: atY * 16 })
        updateNearlands(world)
        const differing = []
        for (let i = 0; i < 40; i++) {
          const [layer, x, y] = [
            random() < 0.5 ? 'Ground' : 'Empty',
            i % 2 ? cell() : atX + (i % 7),
            i % 2 ? cell() : atY,
          ]
          const tile = random() < 0.2 ? 0 : 7 + Math.floor(random() * 16)
          if (tile !== expected(layer, x, y)) differing.push([x * 16 + 8, y * 16 + 8])
          setTile(world, map, layer, x, y, tile)
          model.set(`${layer} ${x} ${y}`, tile)
          expect(getTile(world, map, layer, x, y)).toBe(tile)
        }
        boxes.length = 0
        updateNearlands(world)
        expect(boxes.length).toBe(differing.length)
        expect(
          differing.every(([x, y]) => boxes.some((box) => box[0] < x && x < box[3] && box[1] < y && y < box[4])),
        ).toBe(true)
        const [shown, wrong] = [screen(), []]
        for (const layer of ['Ground', 'Empty'])
          for (let x = atX - 12; x < atX + 12; x++)
            for (let y = atY - 12; y < atY + 12; y++)
              if ((shown.get(`${layer} ${x} ${y}`) ?? 0) !== expected(layer, x, y)) wrong.push([layer, x, y])
        expect(wrong).toEqual([])
        const [x, y] = [cell(), cell()]
        const hits = tilesAt(world, { x: x * 16 + 8, y: y * 16 + 8 }).map(({ tile }) => tile.id + 1)
        expect(hits).toEqual(['Ground', 'Empty'].map((layer) => expected(layer, x, y)).filter(Boolean))
      }
      for (const [key, tile] of model)
        expect(getTile(world, map, ...key.split(' ').map((part, i) => (i ? +part : part)))).toBe(tile)
      if (life === 2) removeEntity(world, map)
      save = copyOf(world)
      updateNearlands(world)
      if (life === 2) expect(streamStats(world)).toMatchObject({ objects: 0, spawned: 0 })
      expect(errors).toEqual([])
    }
  }
})

test('a change respawns nothing, leaves the file alone, and takes no room once it is undone', async () => {
  const { world, map, file } = await gameOn(FARM)
  const { counts } = watchChunks(world)
  addDetector(world, { at: { x: 0, y: 0 }, radius: 1e9 })
  updateNearlands(world)
  setTile(world, map, 'Ground', 1, 0, 30 | (1 << 31))
  updateNearlands(world)
  expect([counts.spawns, getTile(world, map, 'Ground', 1, 0), saveState(world).tileMaps.length]).toEqual([
    9,
    2 ** 31 + 30,
    1,
  ])
  expect(tilesAt(file, { x: 20, y: 4 })[0].tile.id).toBe(7)
  setTile(world, map, 'Ground', 1, 0, 8)
  expect(saveState(world)).toMatchObject({ destroyed: [], saved: [], objects: [] })
  expect(saveState(world).tileMaps).toBeUndefined()
})

test('50,000 scattered changes take under 300 kB', async () => {
  const { world, map } = await gameOn(FARM)
  const random = seeded(3)
  for (let i = 0; i < 50_000; i++)
    setTile(world, map, 'Empty', Math.floor(random() * 4096), Math.floor(random() * 4096), 1 + (i % 64))
  expect(JSON.stringify(saveState(world)).length).toBeLessThan(300_000)
})

test("an hour's walk over a generated map keeps memory flat", async () => {
  const { world, map, bodyAt, errors } = await gameOn(FARM, {
    generate: { Ground: generated, Empty: (x) => 7 + (x & 1) },
  })
  const player = bodyAt(0, 0)
  defineKind(world, 'tiled-chunk', { spawn: (_, { data }) => data.gids })
  addDetector(world, { follow: player, size: [1280, 720] })
  const used = []
  // At 200 pixels a second, in steps of half a second.
  for (let step = 1; step <= 7200; step++) {
    moveAndSlide(world, map, player, { x: 80, y: 60 })
    updateNearlands(world)
    if (step % 2400 > 0) continue
    for (let i = 0; i < 2; i++) await new Promise((resolve) => setTimeout(resolve, 20, gc()))
    used.push(process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers)
  }
  // Its 60,000 blocks would take 90 MB. The caches swing by 4.6.
  expect(used[2] - used[0]).toBeLessThan(6e6)
  expect(streamStats(world).objects).toBeLessThan(200)
  expect(errors).toEqual([])
})

test('a save outlasts a change of tilesets; what has gone is reported and kept', async () => {
  const sets = [tileset(), tileset({ firstgid: 65, name: 'crops' })]
  const first = await gameOn({ ...FARM, tilesets: sets })
  setTile(first.world, first.map, 'Ground', 1, 0, 66 | (1 << 30))
  setTile(first.world, first.map, 'Ground', 2, 0, 120)
  setTile(first.world, first.map, 'Empty', 3, 0, 9)
  const later = [tileset({ tilecount: 96 }), tileset({ firstgid: 97, name: 'crops', tilecount: 8 })]
  const second = await gameOn(mapOf(40, { Ground: inFile }, { tilesets: later }))
  loadState(second.world, copyOf(first.world))
  expect([1, 2].map((x) => getTile(second.world, second.map, 'Ground', x, 0))).toEqual([98 | (1 << 30), inFile(2, 0)])
  expect(second.errors).toEqual([
    expect.stringMatching(/tile 55 of "crops"/),
    expect.stringMatching(/no layer "Empty"/),
  ])
  expect(saveState(second.world)).toEqual(saveState(first.world))
  const damaged = copyOf(first.world)
  damaged.tileMaps[0].layers[0].cells += 'g'
  expect(() => loadState(createGame().world, damaged)).toThrow(/cells are damaged.*Nothing was changed/)
})

test('bad input names what exists, and changes nothing', async () => {
  const fail = () => {
    throw new Error('no noise')
  }
  const { world, map, file, errors } = await gameOn(FARM, { generate: { Empty: fail }, extent: [0, 0, 0, 320, 320, 0] })
  expect(() => setTile(world, map, 'ground', 0, 0, 1)).toThrow(/"Ground" or "Empty", but is "ground"/)
  expect(() => setTile(world, map, 'Ground', 0, 0, 65)).toThrow(/no gid 65. Use 0, 1 to 64 \("things"\)/)
  expect(() => setTile(world, map, 'Ground', 0, 0, 'mud')).toThrow(/no terrain "mud"/)
  expect(() => setTile(world, map, 'Ground', 0.5, 0, 1)).toThrow(/column must be a whole number/)
  expect(() => getTile(world, 99, 'Ground', 0, 0)).toThrow(/entity 99 is no tile map/)
  expect(() => addTileMap(world, file)).toThrow(/named "map.tmj" already/)
  expect(() => addTileMap(world, file, { name: 'b', walls: ['Wall'] })).toThrow(/"Ground" or "Empty"/)
  expect([getTile(world, map, 'Empty', 900, 0), errors]).toEqual([0, []])
  expect([getTile(world, map, 'Empty', 0, 0), getTile(world, map, 'Empty', 17, 0), errors]).toEqual([
    0,
    0,
    ['no noise'],
  ])
  expect(saveState(world).tileMaps).toBeUndefined()
})

test('in a world, cells count from its origin; an unread region is unknown, blocks, and takes changes', async () => {
  const east = mapOf(20, { Ground: () => 70 }, { tilesets: [tileset({ name: 'other' }), tileset({ firstgid: 65 })] })
  const maps = [0, 320].map((x, i) => ({ fileName: ['west.tmj', 'east.tmj'][i], x, y: 0, width: 320, height: 320 }))
  const files = {
    'a.world': { type: 'world', maps },
    'west.tmj': mapOf(20, { Ground: () => 7 }),
    'east.tmj': { ...east, layers: mapOf(20, { Ground: () => 71 }).layers },
  }
  const { world, errors, bodyAt, at } = createGame()
  const regions = await readFiles(files, { regions: true })
  expect(() => addTileMap(world, regions)).toThrow(/name must be given/)
  const map = addTileMap(world, regions, { name: 'isles' })
  const detector = addDetector(world, { at: { x: 100, y: 100 }, radius: 50 })
  await settle(world)
  const row = () => [-1, 19, 20, 21].map((x) => getTile(world, map, 'Ground', x, 3))
  setTile(world, map, 'Ground', 21, 3, 72)
  expect(row()).toEqual([0, 7, undefined, 72])
  const body = bodyAt(300, 50)
  expect([moveAndSlide(world, map, body, { x: 90, y: 0 }, { size: 10 }), at(body)]).toEqual([
    { x: -1, y: 0 },
    { x: 315, y: 50 },
  ])
  expect(findPath(world, map, at(body), { x: 400, y: 50 })).toBeUndefined()
  componentsOf(world).Detector.x[detector] = 320
  await settle(world)
  expect([row(), findPath(world, map, at(body), { x: 400, y: 50 }).length]).toEqual([[0, 7, 71, 72], 2])
  expect(saveState(world).tileMaps[0].layers[0].tiles).toEqual([['things', 7, 0]])
  componentsOf(world).Detector.x[detector] = 600
  await settle(world)
  expect([row(), errors]).toEqual([[0, undefined, 71, 72], []])
})

test('two maps lie at one place on two floors, and a renderer may come after the first update', async () => {
  const { world, errors } = createGame()
  const read = (name, gid) => readFiles({ [name]: mapOf(8, { Ground: () => gid }) })
  addTileMap(world, await read('out.tmj', 7))
  addTileMap(world, await read('in.tmj', 8), { z: 100 })
  addDetector(world, { at: { x: 0, y: 0, z: 100 }, radius: 50 })
  updateNearlands(world)
  const { screen } = watchChunks(world)
  for (let i = 0; i < 2; i++) updateNearlands(world)
  expect([...new Set(screen().values())]).toEqual([8])
  expect([0, 100, undefined].map((floor) => tilesAt(world, { x: 1, y: 1, floor }).length)).toEqual([1, 1, 2])
  expect(errors).toEqual([])
})

testWithSamples('an LDtk world holds what its file does, and an IntGrid value can be set and block', async () => {
  const file = await readLdtk(samplePath('ldtk/Typical_TopDown_example.ldtk'), { read: readFile })
  const { world, bodyAt } = createGame()
  const map = addTileMap(world, file, { walls: ['Collisions'] })
  const random = seeded(1)
  const summary = (hits) => hits.map(({ layer, tile, value, key }) => [layer, tile?.id, value, key])
  let free
  for (let i = 0; i < 400; i++) {
    const { x, y, width, height } = file.maps[i % file.maps.length]
    const point = { x: x + random() * width, y: y + random() * height }
    const hits = tilesAt(file, point)
    expect(summary(tilesAt(world, point))).toEqual(summary(hits))
    const cell = [Math.floor(point.x / 16), Math.floor(point.y / 16)]
    const value = hits.find((hit) => hit.layer === 'Collisions' && hit.value)?.value ?? 0
    expect(getTile(world, map, 'Collisions', ...cell)).toBe(value)
    if (!value && !getTile(world, map, 'Collisions', cell[0] + 1, cell[1])) free = cell
  }
  const step = () => moveAndSlide(world, map, bodyAt(free[0] * 16 + 8, free[1] * 16 + 8), { x: 16, y: 0 })
  expect(step()).toBeUndefined()
  setTile(world, map, 'Collisions', free[0] + 1, free[1], 1)
  expect(step()).toEqual({ x: -1, y: 0 })
  expect(() => setTile(world, map, 'Collisions', ...free, 9)).toThrow(/no value 9. Use 0, 1/)
})
