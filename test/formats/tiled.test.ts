import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { deflateSync, gzipSync } from 'node:zlib'
import { addObjects, defineKind, streamStats } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { createTestWorld } from 'nearlands/testing'
import { expect, onTestFinished, test } from 'vitest'
import { FUZZ_RUNS, isCleanError, mutate } from '../support/fuzz.ts'
import { samplePath, testWithSamples } from '../support/needs.ts'
import { createScene } from '../support/scene.ts'

const bytesOf = (file) =>
  file instanceof Uint8Array ? file : Buffer.from(typeof file === 'string' ? file : JSON.stringify(file))
const readFrom = (files, options) =>
  readTiled(Object.keys(files)[0], {
    read: (url) => (url in files ? bytesOf(files[url]) : Promise.reject(new Error('not found'))),
    ...options,
  })
const tmx = (inside, attributes = 'orientation="orthogonal"') =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<map ${attributes} width="2" height="2" tilewidth="32" tileheight="16">\n${inside}\n</map>\n`
const tmj = (layers, more) => ({
  type: 'map',
  orientation: 'orthogonal',
  width: 2,
  height: 2,
  tilewidth: 32,
  tileheight: 16,
  layers,
  ...more,
})
const group = (objects) => `<objectgroup id="1" name="things">${objects}</objectgroup>`
const boxOf = ({ x, y, size }) =>
  [x - size[0] / 2, y - size[1] / 2, x + size[0] / 2, y + size[1] / 2].map((value) => +value.toFixed(2) + 0)
const TILESETS = `<tileset firstgid="1" name="plain" tilewidth="10" tileheight="20"><tile id="1" type="bush"/></tileset>
  <tileset firstgid="9" name="centred" tilewidth="10" tileheight="20" objectalignment="center"><tileoffset x="1" y="2"/></tileset>`

testWithSamples('real maps give their counts, and all of it can be added to a world', async () => {
  const counts = {
    'city/example-city.tmj': [28],
    'ortho-infinite/orthogonal-infinite.tmj': [4, 22],
    'iso-infinite/isometric-infinite.tmj': [1, 7],
    'layer-types/map.json': [1, 1],
    'sticker-knight/sticker-knight.world': [231, 0],
  }
  const maps = {}
  for (const [path, [objectCount, chunkCount]] of Object.entries(counts)) {
    const { objects, chunks } = (maps[path.split('/')[0]] = await readTiled(samplePath(`maps/${path}`), {
      read: readFile,
    }))
    expect([objects.length, chunks.length]).toEqual([objectCount, chunkCount ?? chunks.length])
    addObjects(
      createTestWorld().world,
      [...objects, ...chunks].map((entry) => ({ ...entry, persistent: entry.kind !== 'tiled-chunk' })),
    )
  }
  expect(maps.city.warnings).toEqual([
    expect.stringMatching(/collectable\.tx: this template is missing/),
    expect.stringMatching(/cone\.tx/),
  ])
  const stopLight = maps.city.objects.find(({ data }) => data.name === 'StopLight')
  expect(stopLight.data).toMatchObject({
    rotation: -90,
    flips: { horizontal: true, vertical: false },
    tile: { gid: 410 },
  })
  expect(maps['ortho-infinite'].objects.find(({ data }) => data.name === 'Coin')).toMatchObject({
    kind: 'Collectable',
    size: [16, 16],
    data: { properties: { tileset: 'prop' } },
  })
  expect(boxOf(maps['sticker-knight'].objects.find(({ key }) => key === 'map/sandbox.tmx#1'))).toEqual([
    0,
    1440 - 385 - 1792,
    2528,
    1440 - 1792,
  ])
  expect(boxOf(maps['layer-types'].chunks[0])).toEqual([1, 3, 257, 195])
})

test.each([
  ['width="30" height="10"/', [100, 50, 130, 60]],
  ['width="30" height="10" rotation="90"/', [90, 50, 100, 80]],
  ['width="10" height="10" rotation="45"/', [92.93, 50, 107.07, 64.14]],
  ['width="10" height="10" rotation="45"><ellipse/></object', [95, 52.07, 105, 62.07]],
  ['width="9" height="9"><point/></object', [100, 50, 100, 50]],
  ['rotation="180"><polygon points="0,0 10,-5 -3,8"/></object', [90, 42, 103, 55]],
  ['gid="1"/', [100, 30, 110, 50]],
  ['gid="2147483649" width="30" height="40" rotation="90"/', [100, 50, 140, 80]],
  ['gid="9" width="20" height="40"/', [92, 34, 112, 74]],
])('an orthogonal object has the box that Tiled draws: %s', async (rest, box) => {
  const { objects } = await readFrom({ 'a.tmx': tmx(TILESETS + group(`<object id="1" x="100" y="50" ${rest}>`)) })
  expect(boxOf(objects[0])).toEqual(box)
})

test('an isometric map projects shapes and chunks, and stands tiles on their bottom centre', async () => {
  const inside = group('<object id="1" x="16" y="0" width="16" height="16"/><object id="2" x="16" y="16" gid="1"/>')
  const layer = '<layer id="2" width="2" height="2"><data encoding="csv">1,0,0,0</data></layer>'
  const { objects, chunks } = await readFrom({ 'a.tmx': tmx(TILESETS + inside + layer, 'orientation="isometric"') })
  expect([...objects, ...chunks].map(boxOf)).toEqual([
    [32, 8, 64, 24],
    [27, -4, 37, 16],
    [0, -4, 64, 32],
  ])
})

test('offsets add up through nested groups, in both syntaxes alike', async () => {
  const xml =
    tmx(`<group offsetx="100" offsety="200" visible="0"><group offsetx="10" offsety="20"><objectgroup id="3" name="l" offsetx="1" offsety="2">
    <object id="7" name="井戸" x="0.5" y="0.5"><properties><property name="__proto__" type="int" value="3"/><property name="note">a\nb</property>
    <property name="c" type="class"><properties><property name="on" type="bool" value="true"/></properties></property></properties></object></objectgroup></group></group>`)
  const properties = [
    { name: '__proto__', value: 3 },
    { name: 'note', value: 'a\nb' },
    { name: 'c', value: { on: true } },
  ]
  const layer = {
    type: 'objectgroup',
    id: 3,
    name: 'l',
    offsetx: 1,
    offsety: 2,
    objects: [{ id: 7, name: '井戸', x: 0.5, y: 0.5, properties }],
  }
  const json = tmj([
    {
      type: 'group',
      offsetx: 100,
      offsety: 200,
      visible: false,
      layers: [{ type: 'group', offsetx: 10, offsety: 20, layers: [layer] }],
    },
  ])
  const options = { offset: { x: 1000, y: 2000 } }
  const expected = await readFrom({ a: json }, options)
  expect(expected.objects).toMatchObject([
    { key: 'a#7', kind: 'l', x: 1111.5, y: 2222.5, data: { name: '井戸', visible: false } },
  ])
  expect(Object.entries(expected.objects[0].data.properties)).toEqual(properties.map(Object.values))
  for (const variant of [xml, `\ufeff\n${xml.replaceAll('\n', '\r\n')}`, Buffer.from(`\ufeff${xml}`, 'utf16le')])
    expect(await readFrom({ a: variant }, options)).toEqual(expected)
})

const TEMPLATED = {
  'maps/a.tmx': tmx(
    `<tileset firstgid="5" source="..\\sets\\растения.TSJ"/>${group(`<object id="1" class="own" template="t/b.tx"/>
    <object id="2" template="t\\b.tx" width="4"><properties><property name="p" value="own"/></properties></object>
    <object id="3" template="t/plain.tj"/><object id="4" gid="5"/><object id="5" template="gone.tx" x="3"/>`)}`,
  ),
  'maps/t/b.tx':
    '<template><object type="templated" width="8" height="6"><properties><property name="p" value="t"/><property name="q" value="t"/></properties></object></template>',
  'maps/t/plain.tj': {
    type: 'template',
    tileset: { firstgid: 1, source: '../../sets/растения.TSJ' },
    object: { gid: 2 },
  },
  'sets/растения.TSJ': {
    type: 'tileset',
    name: 'plants',
    tilewidth: 3,
    tileheight: 3,
    image: 'p.png',
    tiles: [{ id: 1, class: 'fern', properties: [{ name: 'r', value: 1 }] }],
  },
}

test("a kind is the object's, else its template's, its tile's or its layer's; a missing file is a warning", async () => {
  const { objects, warnings } = await readFrom(TEMPLATED)
  expect(objects.map(({ kind }) => kind)).toEqual(['own', 'templated', 'fern', 'things', 'things'])
  expect(objects[1]).toMatchObject({ size: [4, 6], data: { properties: { p: 'own', q: 't' } } })
  expect(objects[2].data).toMatchObject({
    properties: { r: 1 },
    tile: { id: 1, tileset: 'plants', image: 'sets/p.png' },
  })
  expect(warnings).toEqual([expect.stringMatching(/^maps\/gone.tx: this template is missing/)])
})

const GIDS = Uint32Array.of(1, 0, 0x80000002, 3)
const RAW = Buffer.from(GIDS.buffer)
/** One zstd frame with one stored block. */
const ZSTD = Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, 16, 0x81, 0, 0]), RAW])
const packed = (compression, bytes) =>
  `encoding="base64" compression="${compression}">\n  ${bytes.toString('base64')}\n`
const layerOf = (data, size = 2) =>
  tmx(`<layer id="1" name="ground" width="${size}" height="${size}"><data ${data}</data></layer>`)
const LAYERS = [
  `encoding="csv">\n1,0,\n${GIDS[2]},3\n`,
  `><tile gid="1"/><tile/><tile gid="${GIDS[2]}"/><tile gid="3"/>`,
  packed('', RAW),
  packed('zlib', deflateSync(RAW)),
  packed('gzip', gzipSync(RAW)),
  packed('zstd', ZSTD),
]

test.each(LAYERS)('tile data reads alike in every encoding: %#', async (data) => {
  expect((await readFrom({ 'a.tmx': layerOf(data) })).chunks).toMatchObject([
    { key: 'a.tmx#1:0,0', kind: 'tiled-chunk', size: [64, 32], data: { gids: GIDS } },
  ])
})

test('a finite layer is cut into chunks, without the empty ones', async () => {
  const { chunks } = await readFrom(
    { a: tmj([{ type: 'tilelayer', width: 3, height: 3, data: [1, 2, 3, 4, 5, 6, 0, 0, 9] }]) },
    { chunkSize: 2 },
  )
  expect(chunks.map(({ data }) => [data.origin.x, data.origin.y, ...data.gids])).toEqual([
    [0, 0, 1, 2, 4, 5],
    [64, 0, 3, 6],
    [64, 32, 9],
  ])
})

test("a world's maps load all at once, or as regions when a player nears them, with the same keys", async () => {
  const maps = [
    { fileName: 'a.tmx', x: 0, y: 0 },
    { fileName: 'a.tmx', x: 500, y: 0, width: 64, height: 32 },
  ]
  const files = {
    'w.world': { type: 'world', maps, patterns: [{ regexp: 'p(\\d)-(\\d)', multiplierX: 900, multiplierY: 9 }] },
    'a.tmx': tmx(group('<object id="1" x="5" y="5"/>')),
  }
  files['p2-0.tmx'] = files['a.tmx']
  await expect(readFrom(files)).rejects.toThrow(/Pass files/)
  const { objects } = await readFrom(files, { files: Object.keys(files) })
  expect(objects.map(({ key, x }) => [key, x])).toEqual([
    ['a.tmx#1', 5],
    ['a.tmx~1#1', 505],
    ['p2-0.tmx#1', 1805],
  ])

  const scene = createScene()
  scene.define('things')
  defineKind(scene.world, 'tiled-map', {
    load: ({ data }, signal) => data.load(signal),
    contents: (map) => map.objects,
    spawn() {},
  })
  addObjects(scene.world, (await readFrom(files, { regions: true, files: [] })).objects)
  await scene.goTo(500)
  await scene.settle()
  expect([scene.spawned(), streamStats(scene.world).objects]).toEqual([['a.tmx~1', 'a.tmx~1#1'], 3])
})

const nested = (depth) => tmx(`${'<group>'.repeat(depth)}${'</group>'.repeat(depth)}`)

test.each([
  [{ a: '' }, /a: it is empty/],
  [{ a: tmx('').slice(0, -5) }, /a: its XML is cut short/],
  [{ a: '{"layers": [' }, /a: its JSON is cut short/],
  [{ a: '<!doctype html><p>404' }, /a: it is an HTML page/],
  [{ a: { name: 'package' } }, /a: it is not a Tiled map/],
  [{ a: '<tileset/>' }, /a: .*its type is "tileset"/],
  [{ a: tmx('', 'orientation="oblique"') }, /a: its orientation, "oblique"/],
  [{ a: tmx(group('<object id="4" x="1,5"/>')) }, /a: in object "4", x must be a number, but is "1,5"/],
  [{ a: tmx('<tileset firstgid="1" source="b"/>'), b: '<tileset' }, /b: its XML/],
  [
    {
      a: tmx(group('<object template="b"/>')),
      b: '<template><object template="c"/></template>',
      c: '<template><object template="./b"/></template>',
    },
    /cycle: a → b → c → b/,
  ],
  [{ a: { maps: [{ fileName: 'a' }] } }, /cycle/],
  [{ a: { maps: [{ fileName: 'b' }] } }, /b: not found/],
  [{ a: tmx('<tileset source="b"/>'), b: '<tileset source="b"/>' }, /cycle/],
  [{ a: '<!DOCTYPE map [<!ENTITY x "boom">]><map name="&x;"/>' }, /entities are not expanded/],
  [{ a: nested(65) }, /more than 64 deep/],
  [{ a: nested(100_000) }, /nested too deep/],
  [{ a: layerOf('encoding="csv">1,2,3') }, /layer "ground", it has 3 tiles where its size declares 4/],
  [{ a: layerOf(packed('zlib', deflateSync(Buffer.alloc(5e7)))) }, /more than the 16 bytes/],
  [{ a: layerOf(packed('gzip', gzipSync(RAW, { level: 0 }).fill(7, 16, 17))) }, /gzip data is damaged.*data check/],
  [{ a: layerOf(packed('lzma', RAW)) }, /compression must be/],
  [{ a: layerOf(packed('zlib', deflateSync(RAW)), 20_000) }, /Raise maxSamples/],
])('a bad file gets an error with its name and the cause: %#', async (files, cause) => {
  await expect(readFrom(files)).rejects.toThrow(cause)
})

test('groups may be 64 deep, and the limits are options', async () => {
  expect((await readFrom({ a: nested(64) })).objects).toEqual([])
  await expect(readFrom({ a: nested(3) }, { maxDepth: 2 })).rejects.toThrow(/maxDepth/)
  await expect(readFrom({ a: nested(3) }, { maxBytes: 20 })).rejects.toThrow(/maxBytes/)
})

test("the default read stays on the map's origin, through redirects too, and stops at maxBytes", async () => {
  const serve = async (answer) => {
    const server = createServer(answer)
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => server.close().closeAllConnections())
    return `http://127.0.0.1:${server.address().port}`
  }
  let strays = 0
  const other = await serve((_request, response) => response.end(`${strays++}`))
  const sources = [`${other}/a.tsx`, `${other.slice(5)}/b.tsx`, 'away.tsx', 'moved.tsx', 'no #1.tsx']
  const home = await serve(({ url }, response) => {
    if (url === '/m/a.tmx') response.end(tmx(sources.map((source) => `<tileset source="${source}"/>`).join('')))
    else if (url === '/m/no%20%231.tsx') response.end('<tileset/>')
    else if (url === '/long') response.write(Buffer.alloc(5000))
    else response.writeHead(302, { location: url === '/m/away.tsx' ? other : '/m/no%20%231.tsx' }).end()
  })
  const { warnings } = await readTiled(`${home}/m/a.tmx`)
  expect([strays, warnings]).toEqual([0, new Array(3).fill(expect.stringMatching(/not on the map's origin/))])
  await expect(readTiled(`${home}/long`, { maxBytes: 999 })).rejects.toThrow(/maxBytes/)
  await expect(readTiled('maps/a.tmx')).rejects.toThrow(/Pass read/)
})

test('damaged files give entries that a world takes, or are refused cleanly', async () => {
  const objects = [
    { id: 1, x: 1, y: 2, gid: 1, polygon: [{ x: 1, y: 2 }], properties: [{ name: 'a', value: 1 }] },
    { id: 2, text: { text: 'a' }, rotation: 3 },
  ]
  const json = tmj(
    [
      { type: 'objectgroup', objects },
      { type: 'tilelayer', chunks: [{ x: 0, y: 0, width: 1, height: 1, data: [1] }] },
    ],
    { tilesets: [{ firstgid: 1, tiles: [{ id: 0 }] }] },
  )
  const cases = [
    TEMPLATED,
    { a: json },
    { w: { maps: [{ fileName: 'a', x: 1 }] }, a: json },
    ...LAYERS.map((data) => ({ a: layerOf(data) })),
  ]
  for (let seed = 0; seed < FUZZ_RUNS * 10; seed++) {
    const files = cases[seed % cases.length]
    const name = Object.keys(files)[(seed >> 4) % Object.keys(files).length]
    const result = await readFrom({ ...files, [name]: mutate(bytesOf(files[name]), seed) }).catch((error) => error)
    if (result instanceof Error) expect(isCleanError(result), `${seed} ${result.message}`).toBe(true)
    else addObjects(createTestWorld().world, [...result.objects, ...result.chunks])
  }
})

test('text is read by its byte-order mark or its declaration, and a stray byte spoils only its own letter', async () => {
  const xml = (encoding, name) =>
    `<?xml version="1.0" encoding="${encoding}"?><map tilewidth="8" tileheight="8"><objectgroup><object id="1" name="${name}" x="0" y="0"/></objectgroup></map>`
  const nameIn = async (bytes) => {
    const { objects, warnings } = await readTiled('a.tmx', { read: () => bytes })
    return [objects[0].data.name, ...warnings]
  }
  expect(await nameIn(Buffer.from(xml('windows-1252', '\x92\x80'), 'latin1'))).toEqual(['’€'])
  expect(await nameIn(Buffer.from(`\ufeff${xml('windows-1252', '’€')}`, 'utf16le').swap16())).toEqual(['’€'])
  const stray = Buffer.from(xml('UTF-8', 'Café ~'))
  expect(await nameIn(stray.fill(0xe9, stray.indexOf('~'), stray.indexOf('~') + 1))).toEqual([
    'Café \ufffd',
    expect.stringMatching(/not valid UTF-8/),
  ])
  await expect(nameIn(Buffer.from(xml('UTF-16', 'a'), 'utf16le'))).rejects.toMatchObject({
    reason: 'file',
    file: 'a.tmx',
    message: expect.stringMatching(/byte-order mark/),
  })
})
