// Small Tiled maps, written as a test needs them.
import { addEntity, createWorld } from 'bitecs'
import { readTiled } from '../../src/formats.ts'
import { addTileMap, attachNearlands } from '../../src/index.ts'

export const TILE = 16
const polygon = (...points) => ({ x: 0, y: 0, polygon: points.map(([x, y]) => ({ x, y })) })
/** By gid. 1 has no shape. */
export const SHAPES = {
  2: polygon([0, 0], [16, 0], [16, 16], [0, 16]),
  3: polygon([0, 16], [16, 0], [16, 16]),
  4: polygon([7, 0], [9, 0], [9, 16], [7, 16]),
  5: polygon([2, 2], [14, 2], [14, 6], [6, 6], [6, 14], [2, 14]),
  6: polygon([-6, 4], [8, -9], [10, 10]),
}

export const tileset = (more = {}) => ({
  ...{ firstgid: 1, name: 'things', image: 'things.png', tilewidth: TILE, tileheight: TILE, columns: 8, tilecount: 64 },
  tiles: Object.entries(SHAPES).map(([gid, shape]) => ({ id: gid - 1, objectgroup: { objects: [shape] } })),
  ...more,
})

/** `layers` has a function of column and row, or a list of objects, for each name. */
export function mapOf(side, layers, more = {}) {
  const listed = Object.entries(layers).map(([name, fill], i) => ({
    ...{ id: i + 1, name, width: side, height: side },
    ...(Array.isArray(fill)
      ? { type: 'objectgroup', objects: fill }
      : {
          type: 'tilelayer',
          data: Array.from({ length: side * side }, (_, at) => fill(at % side, Math.floor(at / side))),
        }),
  }))
  const size = { width: side, height: side, tilewidth: TILE, tileheight: TILE }
  return { type: 'map', orientation: 'orthogonal', ...size, tilesets: [tileset()], layers: listed, ...more }
}

/** The first file is the one that is read. */
export const readFiles = (files, options = {}) =>
  readTiled(Object.keys(files)[0], { read: (url) => new TextEncoder().encode(JSON.stringify(files[url])), ...options })

export function createGame(Store = Float64Array, settings = {}) {
  const position = { x: new Store(20_000), y: new Store(20_000), z: new Store(20_000) }
  const errors = []
  const options = { position, up: 'z', refreshMs: 0, cache: { max: 0 }, budget: { ms: Infinity, spawns: Infinity } }
  const world = attachNearlands(createWorld(), {
    ...options,
    onError: (error) => errors.push(error.message),
    ...settings,
  })
  const place = (eid, x, y) => {
    ;[position.x[eid], position.y[eid]] = [x, y]
    return eid
  }
  const at = (eid) => ({ x: position.x[eid], y: position.y[eid] })
  return { world, position, errors, place, at, bodyAt: (x, y) => place(addEntity(world), x, y) }
}

export async function gameOn(json, options, Store) {
  const game = createGame(Store)
  const file = await readFiles({ 'map.tmj': json })
  return { ...game, file, map: addTileMap(game.world, file, options) }
}
