// A world that has been played for months, beside a fresh one: what one more change costs, and what joining and opening do.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { performance } from 'node:perf_hooks'
import { createWorld, removeEntity, type World } from 'bitecs'
import { Level } from 'level'
import * as lands from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { addClient, attachClient, attachServer, receiveUpdate, sendUpdates } from 'nearlands/net'
import { attachStore, flushStore } from 'nearlands/store'
import { bytesInUse, collectGarbage, duration, median, type Row, ratioRow, time } from './measure.js'

const TILE = 16
const BLOCK = 16 * TILE
/** The played land is a strip of this many blocks' depth, so that a walk along it is long. */
const DEPTH = 20
const REACH = 1000
const HOME = { x: 2000, y: 2000 }
const ROUNDS = 200

const picture = { image: 't.png', imagewidth: 64, imageheight: TILE, tilecount: 4, columns: 4 }
const size = { width: 1, height: 1, tilewidth: TILE, tileheight: TILE }
const tiled = {
  type: 'map',
  orientation: 'orthogonal',
  ...size,
  tilesets: [{ firstgid: 1, name: 't', ...picture, ...size }],
  layers: [{ type: 'tilelayer', id: 1, name: 'ground', width: 1, height: 1, data: [0] }],
}
const file = await readTiled('farm.tmj', { read: () => Buffer.from(JSON.stringify(tiled)) })

const newWorld = (): World => lands.attachNearlands(createWorld(), { position: { x: [], y: [], z: [] } })

function addGame(world: World) {
  lands.defineKind(world, 'tree', { spawn() {} })
  lands.defineKind(world, 'wall', { spawn() {}, shared: true })
  const land = lands.addLandscape(world, { heights: ({ samples }) => new Float32Array(samples * samples), spacing: 8 })
  return {
    world,
    land,
    map: lands.addTileMap(world, file, { generate: { ground: () => 1 } }),
    soil: lands.addGroundTexture(world, land, { name: 'soil' }),
    pines: lands.addScatter(world, land, {
      batch: 'pine',
      box: [-1, -1, 0, 1, 1, 8],
      density: 0.001,
      lodDistances: [900],
    }),
  }
}
type Game = ReturnType<typeof addGame>

/** In each block 50 tiles are changed, ten trees felled and two walls built. */
function play({ world, map }: Game, blocks: number): void {
  for (let block = 0; block < blocks; block++) {
    const [column, row] = [Math.floor(block / DEPTH) * 16, (block % DEPTH) * 16]
    const placeOf = (i: number) => ({ x: column * TILE + 10 + i * 20, y: row * TILE + 10 + ((i * 70) % 230), size: 8 })
    for (let i = 0; i < 50; i++) lands.setTile(world, map, 'ground', column + ((i * 5) & 15), row + ((i * 5) >> 4), 2)
    const trees = Array.from({ length: 10 }, (_, i) => ({ key: `tree:${block},${i}`, kind: 'tree', ...placeOf(i) }))
    const walls = [10, 11].map((i) => ({
      key: `wall:${block},${i}`,
      kind: 'wall',
      ...placeOf(i),
      data: { owner: i },
      persistent: true,
    }))
    lands.addObjects(world, [...trees, ...walls])
    for (const { key } of trees) lands.destroyObject(world, key)
  }
}

function newFolder(folders: string[]): string {
  const folder = mkdtempSync(join(tmpdir(), 'nearlands-'))
  folders.push(folder)
  return folder
}

async function startServer(blocks: number, folder: string) {
  const [world, database] = [newWorld(), new Level(folder)]
  await attachStore(world, database, { everyMs: Infinity })
  const game = addGame(world)
  play(game, blocks)
  attachServer(world, { components: {} })
  await flushStore(world)
  return { ...game, database }
}
type Server = Awaited<ReturnType<typeof startServer>>

/** Returns the bytes of a join, with a client that stays. */
function joinAtHome({ world }: Server): number {
  let [bytes, before] = [0, -1]
  const detectors = [lands.addDetector(world, { at: HOME, radius: REACH, kinds: [] })]
  const send = (message: Uint8Array): void => {
    bytes += message.length
  }
  addClient(world, { detectors, send })
  while (bytes > before) {
    before = bytes
    sendUpdates(lands.updateNearlands(world))
  }
  return bytes
}

async function editEachSort({ world, map, land, soil, pines }: Server, round: number): Promise<void> {
  const [x, y] = [HOME.x + (round % 20) * 40 - 400, HOME.y + Math.floor(round / 20) * 40 - 200]
  lands.setTile(world, map, 'ground', x >> 4, y >> 4, 3)
  await lands.editLandscape(world, land, [x, y, 0, x + 8, y + 8, 0], (height) => height - 1)
  await lands.paintGround(world, soil, [x, y, 0, x + 8, y + 8, 0], (rgba) => rgba.fill(200))
  lands.addStamp(world, land, { points: [{ x, y, z: 1 }], width: 8, persistent: true })
  lands.addPlant(world, pines, { x, y, z: 0 })
  lands.removePlant(world, { scatter: pines, id: `pine:${x >> 5},${y >> 5}` })
  lands.addObjects(world, [
    { key: `new wall ${round}`, kind: 'wall', x, y, persistent: true },
    { key: `new tree ${round}`, kind: 'tree', x, y },
  ])
  lands.destroyObject(world, `new tree ${round}`)
}

async function timeSending(server: Server, round: number): Promise<number> {
  await editEachSort(server, round)
  lands.updateNearlands(server.world)
  return time(() => sendUpdates(server.world))
}

/** LevelDB writes on another thread, so this counts the time in which the event loop is busy. */
async function timeFlush({ world, map }: Server, round: number): Promise<number> {
  await flushStore(world)
  for (let i = 0; i < 100; i++) {
    const [x, y] = [(i % 10) * BLOCK + round, Math.floor(i / 10) * BLOCK + 5]
    if (i % 4 < 2) lands.setTile(world, map, 'ground', x >> 4, y >> 4, 3 + (round & 1))
    else
      lands.addObjects(world, [
        { key: `${round} ${i}`, kind: i % 4 === 2 ? 'tree' : 'wall', x, y, persistent: i % 4 === 3 },
      ])
    if (i % 4 === 2) lands.destroyObject(world, `${round} ${i}`)
  }
  const before = performance.eventLoopUtilization()
  await flushStore(world)
  return performance.eventLoopUtilization(before).active
}

async function againstFresh(
  work: string,
  sides: Server[],
  measure: typeof timeFlush,
  rounds: number,
  atMost: number,
): Promise<Row> {
  const times: number[][] = [[], []]
  for (let round = 0; round < rounds; round++)
    for (const side of [round & 1, 1 - (round & 1)]) times[side].push(await measure(sides[side], round))
  const [played, fresh] = times.map((all) => median(all.slice(rounds >> 2)))
  return {
    work,
    peer: 'a fresh world',
    ours: duration(played),
    theirs: duration(fresh),
    value: played / fresh,
    unit: '× the time',
    atMost,
  }
}

async function walkThrough(name: string, { world }: Server, blocks: number): Promise<Row> {
  const client = addGame(newWorld()).world
  attachClient(client, { components: {} })
  const detector = lands.addDetector(world, { at: HOME, radius: REACH, kinds: [] })
  const own = lands.addDetector(client, { at: HOME, radius: REACH, kinds: ['*'] })
  const messages: Uint8Array[][] = []
  const connection = addClient(world, { detectors: [detector], send: (bytes) => messages.at(-1)?.push(bytes) })
  const steps = Math.floor(((blocks / DEPTH) * BLOCK - 2 * HOME.x) / 100)
  for (let step = 0; step < steps; step++) {
    messages.push([])
    lands.componentsOf(world).Detector.x[detector] = HOME.x + step * 100
    sendUpdates(lands.updateNearlands(world))
  }
  removeEntity(world, connection)
  // The server has ended its part, so what grows from here on is the client's.
  const used: number[] = []
  for (let step = 0; step < steps; step++) {
    for (const message of messages[step]) receiveUpdate(client, message)
    lands.componentsOf(client).Detector.x[own] = HOME.x + step * 100
    lands.updateNearlands(client)
    if (step === steps >> 1 || step === steps - 1) used.push(await bytesInUse())
  }
  const received = messages
    .slice(steps >> 1)
    .flat()
    .reduce((sum, { length }) => sum + length, 0)
  const ours = `${Math.round(received / 1000)} kB received`
  return {
    work: `${name}: a client's growth over the second half of a walk through it`,
    ours,
    value: (used[1] - used[0]) / 1000,
    unit: ' kB',
  }
}

async function compareOpening(name: string, { world, database }: Server, folder: string): Promise<Row> {
  await flushStore(world)
  const text = JSON.stringify(lands.saveState(world))
  lands.detachNearlands(world)
  await database.close()
  const [ours, theirs]: number[][] = [[], []]
  for (let round = 0; round < 5; round++) {
    const [opened, loaded, again, save] = [newWorld(), newWorld(), new Level(folder), JSON.parse(text)]
    collectGarbage()
    const start = performance.now()
    await attachStore(opened, again, { everyMs: Infinity })
    const games = [addGame(opened)]
    ours.push(performance.now() - start)
    collectGarbage()
    theirs.push(
      time(() => {
        lands.loadState(loaded, save)
        games.push(addGame(loaded))
      }),
    )
    for (const game of games) {
      if (
        lands.getTile(game.world, game.map, 'ground', 16 * 50 + 5, 0) !== 2 ||
        !lands.getObject(game.world, 'wall:999,10')
      )
        throw new Error('a change is missing after opening')
      lands.detachNearlands(game.world)
    }
    await again.close()
  }
  return ratioRow(`${name}: opening its store`, 'loadState', median(ours), median(theirs), 3)
}

async function measure(blocks: number, folders: string[]): Promise<Row[]> {
  const name = `${(blocks * 50).toLocaleString('en')} changed tiles`
  const folder = newFolder(folders)
  const [played, fresh] = [await startServer(blocks, folder), await startServer(0, newFolder(folders))]
  // This one has the same changes within 4,000 pixels of home, and none beyond.
  const local = await startServer(24 * DEPTH, newFolder(folders))
  const [bytes, localBytes] = [played, local, fresh].map(joinAtHome)
  const rows = [
    await againstFresh(`${name}: sendUpdates after one edit of each sort`, [played, fresh], timeSending, ROUNDS, 1.5),
    await againstFresh(`${name}: a flush of 100 changes`, [played, fresh], timeFlush, 40, 2),
    {
      work: `${name}: a join`,
      peer: 'a world with only those nearby',
      ours: `${bytes} bytes`,
      theirs: `${localBytes} bytes`,
      value: bytes / localBytes,
      unit: '× the bytes',
      // The names of pages are random, and so are their lengths.
      atMost: 1.01,
    },
    await walkThrough(name, played, blocks),
    await compareOpening(name, played, folder),
  ]
  for (const { world, database } of [fresh, local]) {
    await flushStore(world)
    lands.detachNearlands(world)
    await database.close()
  }
  return rows
}

export async function run(): Promise<Row[]> {
  const folders: string[] = []
  try {
    return [...(await measure(2000, folders)), ...(await measure(20_000, folders))]
  } finally {
    for (const folder of folders) rmSync(folder, { recursive: true })
  }
}
