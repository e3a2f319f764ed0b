// The oracle is the rule that neighbours agree, read from the tileset's file, and in a staggered map found by pixels.
import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { readTiled } from '../../src/formats.ts'
import { addTileMap, getTile, setTile, tilesAt } from '../../src/index.ts'
import { samplePath, testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'
import { createGame, gameOn, mapOf, tileset } from '../support/tiles.ts'

const wangIdsIn = (path) =>
  new Map(
    Array.from(readFileSync(samplePath(path), 'utf8').matchAll(/tileid="(\d+)" wangid="([\d,]+)"/g), ([, id, ids]) => [
      +id + 1,
      ids.split(',').map(Number),
    ]),
  )
/** For the next cell across and the next down: which indices of a Wang id meet which. */
const MEETINGS = [
  [
    [1, 7],
    [2, 6],
    [3, 5],
  ],
  [
    [3, 1],
    [4, 0],
    [5, 7],
  ],
]

function disagreements(wangIdAt, from, side) {
  const found = []
  for (let x = from; x < from + side; x++)
    for (let y = from; y < from + side; y++)
      for (const [down, pairs] of MEETINGS.entries()) {
        const [own, next] = [wangIdAt(x, y), wangIdAt(x + 1 - down, y + down)]
        if (own && next && pairs.some(([a, b]) => own[a] !== next[b])) found.push([x, y])
      }
  return found
}

testWithSamples(
  'strokes of four terrains leave the desert seamless, with sand between those that have no transition',
  async () => {
    const wangIds = wangIdsIn('drawn/desert.tsx')
    const file = await readTiled(samplePath('drawn/desert.tmx'), { read: readFile })
    const { world } = createGame()
    const map = addTileMap(world, file, { generate: { Ground: () => 'Desert' } })
    const wangIdAt = (x, y) => wangIds.get(getTile(world, map, 'Ground', x, y))
    const random = seeded(5)
    for (let i = 0; i < 300; i++) {
      const [x, y, colour] = [50 + Math.floor(random() * 14), 50 + Math.floor(random() * 14), 1 + (i % 4)]
      setTile(world, map, 'Ground', x, y, ['Desert', 'Brick', 'Cobblestone', 'Dirt'][colour - 1])
      expect(wangIdAt(x, y)).toEqual([0, colour, 0, colour, 0, colour, 0, colour])
      expect(disagreements(wangIdAt, 44, 26)).toEqual([])
    }
    expect(() => setTile(world, map, 'Ground', 0, 0, 'Lava')).toThrow('Use "Desert", "Brick", "Cobblestone", "Dirt"')
    // Its plants have a probability of 0.01 each, beside the plain sand's 1.
    const plain = Array.from({ length: 4000 }, (_, i) => getTile(world, map, 'Ground', i, -9)).filter(
      (gid) => gid === 30,
    )
    expect(plain.length / 4000).toBeGreaterThan(0.9)
    expect(plain.length / 4000).toBeLessThan(0.97)
  },
)

for (const name of ['isometric_grass_and_water', 'isometric_staggered_grass_and_water'])
  testWithSamples(`${name}: generated lakes and painted ones join up`, async () => {
    const wangIds = wangIdsIn(`drawn/${name}.tmx`)
    const file = await readTiled(samplePath(`drawn/${name}.tmx`), { read: readFile })
    const [grass, water] = file.tilesets[0].terrainSets[0].terrains
    const layer = file.layers[0].name
    const squash = name.includes('staggered') ? 2 : 1
    const generate = { [layer]: (x, y) => ((x - 200) ** 2 * squash + (y - 200) ** 2 / squash < 40 ? water : grass) }
    const { world } = createGame()
    const map = addTileMap(world, file, { generate })
    const centre = squash === 2 ? [200 * 64 + 32, 200 * 16 + 16] : [file.layers[0].grid.x, 200 * 32 + 16]
    const hitAt = (across, down) =>
      tilesAt(world, { x: centre[0] + (across - down) * 32, y: centre[1] + (across + down) * 16 })[0]
    const wangIdAt = (across, down) => wangIds.get(hitAt(across, down).tile.id + 1)
    expect([wangIdAt(0, 0)[7], wangIdAt(10, 10)[7], disagreements(wangIdAt, -10, 20)]).toEqual([2, 1, []])
    for (const [across, down, terrain] of [
      [0, 0, grass],
      [-7, 8, water],
      [-7, 7, water],
    ]) {
      const { column, row } = hitAt(across, down)
      setTile(world, map, layer, column, row, terrain)
    }
    expect([wangIdAt(0, 0)[3], wangIdAt(-7, 8)[3], disagreements(wangIdAt, -10, 20)]).toEqual([1, 2, []])
  })

test.each([
  ['edge', [0, 2, 4, 6]],
  ['corner', [1, 3, 5, 7]],
  ['mixed', [0, 1, 2, 3, 4, 5, 6, 7]],
])('a whole %s set over nothing is seamless, generated and painted', async (type, used) => {
  const wangtiles = Array.from({ length: 2 ** used.length }, (_, bits) => ({
    tileid: bits,
    wangid: Array.from({ length: 8 }, (_, i) => (used.includes(i) ? (bits >> used.indexOf(i)) & 1 : 0)),
  }))
  const tilesets = [
    tileset({ tilecount: 256, tiles: [], wangsets: [{ name: 's', type, colors: [{ name: 'road' }], wangtiles }] }),
  ]
  const isRoad = (x, y) => Math.sin(x * 12.9 + y * 78.2) > 0
  const generate = { A: (x, y) => (isRoad(x, y) ? 'road' : 0) }
  const { world, map, errors } = await gameOn(mapOf(1, { A: () => 0 }, { tilesets }), { generate })
  const wangIdAt = (x, y) => wangtiles[Math.max(getTile(world, map, 'A', x, y) - 1, 0)].wangid
  for (let x = -20; x < 20; x++)
    expect(wangIdAt(x, 3)[type === 'edge' ? 2 : 7]).toBe(+(isRoad(x, 3) && (type !== 'edge' || isRoad(x + 1, 3))))
  for (let i = 0; i < 20; i++) setTile(world, map, 'A', i * 2 - 20, ((i * 7) % 30) - 15, 'road')
  expect([disagreements(wangIdAt, -24, 48), errors]).toEqual([[], []])
})

test('a tileset that may be turned serves with one tile of each shape, and old terrain types are read', async () => {
  const tiles = [
    [0, -1, -1, -1],
    [0, 0, -1, -1],
    [0, 0, 0, 0],
  ].map((terrain, id) => ({ id, terrain }))
  const tilesets = [
    tileset({ tiles, terrains: [{ name: 'mud' }], transformations: { rotate: true, preferuntransformed: true } }),
  ]
  const { world, map } = await gameOn(mapOf(3, { A: () => 0 }, { tilesets }))
  setTile(world, map, 'A', 1, 1, 'mud')
  const [across, down, diagonal] = [2 ** 31, 2 ** 30, 2 ** 29]
  const corners = [
    [1, 1],
    [-1, 1],
    [-1, -1],
    [1, -1],
    [0, 0],
    [0, 1],
  ].map(([x, y]) => getTile(world, map, 'A', x + 1, y + 1))
  expect(corners).toEqual([1, 1 + across + diagonal, 1 + across + down, 1 + down + diagonal, 3, 2])
})

test('the empty name erases a terrain, and its border with it', async () => {
  const { world } = createGame()
  const file = new URL('../../sample-game/public/village/map/meadow.tmj', import.meta.url).pathname
  const [both, one] = await Promise.all(
    ['both', 'one'].map(async (name) => addTileMap(world, await readTiled(file, { read: readFile }), { name })),
  )
  const cellsOf = (map) => Array.from({ length: 81 }, (_, i) => getTile(world, map, 'soil', i % 9, Math.floor(i / 9)))
  for (const map of [both, one]) setTile(world, map, 'soil', 2, 4, 'soil')
  setTile(world, both, 'soil', 4, 4, 'soil')
  expect(cellsOf(both).filter(Boolean)).toHaveLength(15)
  setTile(world, both, 'soil', 4, 4, '')
  expect(cellsOf(both)).toEqual(cellsOf(one))
  for (const _ of [1, 2]) setTile(world, both, 'soil', 2, 4, '')
  expect(cellsOf(both).filter(Boolean)).toEqual([])
})

const SETS = [
  'PathAndObjects.tsx',
  'desert-1.2.tsx',
  'grassAndWater.tsx',
  'orthogonal-outside.tmx',
  'walkways.tsx',
  'wangblob.tsx',
]

/**
 * "Grass and Water" has no tile that is all grass. The other joins its two kinds of dirt directly, but has no tile with
 * three terrains, so their border cannot end at grass. A stroke paints that border over. A generated cell cannot know how long it is.
 */
const SEAMS = {
  'PathAndObjects.tsx': ['Grass and Water, generated', 'Grass and Water, painted'],
  'orthogonal-outside.tmx': ['Terrains, generated'],
}

/** Each set of a file, with a map of one layer for it. The Wang ids are the reader's, which other tests hold to the files. */
async function setsOf(name) {
  const map = `<map orientation="orthogonal" width="1" height="1" tilewidth="16" tileheight="16" infinite="1">
    <tileset firstgid="1" source="${name}"/><layer id="1" name="Ground" width="1" height="1"><data encoding="csv"/></layer></map>`
  const read = (url) => (url.endsWith('map.tmx') ? Buffer.from(map) : readFile(url))
  const file = await readTiled(samplePath(`terrains/${name.endsWith('.tmx') ? name : 'map.tmx'}`), { read })
  return file.tilesets[0].terrainSets.map((set) => {
    const wangIds = new Map(set.tiles.map(({ id, flips, wangId }) => [((id + 1) | flips) >>> 0, wangId]))
    const bordersNothing = set.tiles.some(({ wangId }) =>
      wangId.some((id, i) => id === 0 && set.type !== (i % 2 ? 'edge' : 'corner')),
    )
    if (bordersNothing) wangIds.set(0, Array(8).fill(0))
    return {
      file,
      set,
      wangIds,
      layer: file.layers[0].name,
      names: set.terrains.map((terrain) => `${set.name}/${terrain}`),
    }
  })
}

for (const name of SETS) {
  testWithSamples(`every set of ${name} is generated and painted without a seam, or says so once`, async () => {
    const seams = {}
    for (const { file, set, wangIds, layer, names } of await setsOf(name)) {
      const random = seeded(1)
      const patches = Array.from({ length: 400 }, () => random.pick(names))
      const inPatches = (x, y) => patches[(Math.floor((x + y / 3) / 5) * 7 + Math.floor(y / 4) * 53) % 400]
      for (const way of ['generated', 'painted']) {
        const { world, errors } = createGame()
        const map = addTileMap(world, file, { generate: { [layer]: way === 'generated' ? inPatches : () => names[0] } })
        const wangIdAt = (x, y) => wangIds.get(getTile(world, map, layer, x, y))
        for (let i = 0; way === 'painted' && i < 150; i++)
          setTile(world, map, layer, 110 + random.int(20), 110 + random.int(20), random.pick(names))
        const found = disagreements(wangIdAt, 100, 40).length
        const shown = new Set(
          Array.from({ length: 1600 }, (_, i) => wangIdAt(100 + (i % 40), 100 + Math.floor(i / 40))).flat(),
        )
        expect([set.name, way, errors.length, [...shown].filter(Boolean).length > set.terrains.length / 2]).toEqual([
          set.name,
          way,
          +(found > 0),
          true,
        ])
        if (found > 0) seams[`${set.name}, ${way}`] = found
      }
    }
    expect(Object.keys(seams)).toEqual(SEAMS[name] ?? [])
  })
}

const cornerSet = (colours, ids, more = {}) => {
  const wangtiles = ids.map((id, tileid) => ({ tileid, wangid: [...id].flatMap((colour) => [0, +colour]) }))
  return [
    tileset({
      tiles: [],
      wangsets: [{ name: 'set', type: 'corner', colors: colours.map((name) => ({ name })), wangtiles }],
      ...more,
    }),
  ]
}
const between = (pair) => Array.from({ length: 16 }, (_, k) => [0, 1, 2, 3].map((i) => pair[(k >> i) & 1]).join(''))

test('terrains that no tile joins leave a seam, which is reported once', async () => {
  const tilesets = cornerSet(['ice', 'lava'], ['1111', '2222'])
  for (const generate of [{ A: () => 'ice' }, { A: (x) => (x > 4 ? 'ice' : 'lava') }]) {
    const { world, map, errors } = await gameOn(mapOf(1, { A: () => 0 }, { tilesets }), { generate })
    for (const x of [7, 30]) setTile(world, map, 'A', x, 9, 'lava')
    expect([getTile(world, map, 'A', 30, 9), errors]).toEqual([
      2,
      [expect.stringMatching(/"set" has no tiles that join up at.*"A"/)],
    ])
  }
})

test('a stroke heeds flipped neighbours, a probability of 0, and the edge of a finite map', async () => {
  const ids = between('12')
  const tilesets = cornerSet(['grass', 'water'], ids, { tiles: [5, 10].map((id) => ({ id, probability: 0 })) })
  const { world, map, errors } = await gameOn(mapOf(6, { A: () => 0x80000001 }, { tilesets }))
  for (const at of [0, 2]) setTile(world, map, 'A', at, at, 'water')
  const gids = Array.from({ length: 64 }, (_, i) => getTile(world, map, 'A', (i % 8) - 1, Math.floor(i / 8) - 1))
  const wangIdAt = (x, y) =>
    ids[(getTile(world, map, 'A', x, y) & 255) - 1]?.split('').flatMap((colour) => [0, +colour])
  expect([gids.filter(Boolean).length, gids.includes(6), gids.includes(11)]).toEqual([36, false, false])
  expect([wangIdAt(2, 2).join(''), disagreements(wangIdAt, 0, 5), errors]).toEqual(['02020202', [], []])
})

test('a name that two sets share is tied to one by its set, or by its tileset too', async () => {
  const [first] = cornerSet(['grass'], ['1111'])
  const second = {
    ...first,
    firstgid: 65,
    name: 'more',
    wangsets: [
      first.wangsets[0],
      { ...first.wangsets[0], name: 'lawn', wangtiles: [{ ...first.wangsets[0].wangtiles[0], tileid: 4 }] },
    ],
  }
  const { world, map } = await gameOn(mapOf(9, { A: () => 0 }, { tilesets: [first, second] }))
  const gidOf = (name, x) => {
    setTile(world, map, 'A', x * 3, 0, name)
    return getTile(world, map, 'A', x * 3, 0)
  }
  expect(['grass', 'lawn/grass', 'more/set/grass'].map(gidOf)).toEqual([1, 69, 65])
})
