// What drawTileMap draws: beside Tiled's own pictures, and on small maps of plain colours.

import { execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { decode, encode } from 'fast-png'
import { afterAll, beforeAll, describe, expect, onTestFinished } from 'vitest'
import { inRepository, launch, openPage, serveBuilt } from '../support/browser.ts'
import { projectWithPartialTile } from '../support/ldtk.ts'
import { chromiumPath, samplePath, testWithChromium as test, testWithBoth, testWithTiled } from '../support/needs.ts'

const [RED, GREEN, BLUE, WHITE] = [0xff0000, 0x00ff00, 0x0000ff, 0xffffff]
/** Three tiles of 16: red, green, blue. */
const SHEET = Uint8Array.from({ length: 48 * 16 * 3 }, (_, i) => (Math.floor(((i / 3) % 48) / 16) === i % 3 ? 255 : 0))
const image = `data:image/png;base64,${Buffer.from(encode({ width: 48, height: 16, channels: 3, data: SHEET })).toString('base64')}`
const tileset = {
  firstgid: 1,
  name: 's',
  image,
  imagewidth: 48,
  imageheight: 16,
  tilewidth: 16,
  tileheight: 16,
  columns: 3,
  tilecount: 3,
}
const tiles = (name, gid, more) => ({
  type: 'tilelayer',
  id: gid,
  name,
  width: 40,
  height: 40,
  data: Array(1600).fill(gid),
  ...more,
})
const mapOf = (layers, more) => ({
  type: 'map',
  orientation: 'orthogonal',
  width: 40,
  height: 40,
  tilewidth: 16,
  tileheight: 16,
  tilesets: [{ ...tileset, ...more }],
  layers,
})
const DRAWN = [
  'desert',
  'sewers',
  'perspective_walls',
  'isometric_grass_and_water',
  'isometric_staggered_grass_and_water',
  'hexagonal-mini',
  'forest/forest',
  'rpg/island',
]
const picturePath = (name) => inRepository(`screenshots/${name.replace('/', '-')}.png`)

function differingShare(ours, theirs) {
  let count = 0
  for (let i = 0; i < ours.width * ours.height; i++) {
    const alpha = theirs.channels === 4 ? theirs.data[i * 4 + 3] / 255 : 1
    const differs = (k) => Math.abs(ours.data[i * ours.channels + k] - theirs.data[i * theirs.channels + k] * alpha) > 3
    if (differs(0) || differs(1) || differs(2)) count++
  }
  return count / (ours.width * ours.height)
}

/** Debian's Tiled 1.8 does not know image rectangles, so it gets a copy of that map with each tile cut out. */
function forOldTiled(name) {
  if (name !== 'forest/forest') return samplePath(`drawn/${name}.tmx`)
  const folder = mkdtempSync(join(tmpdir(), 'nearlands-forest-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const crop = (_, id, ...rectangle) => {
    const [x, y, width, height] = rectangle
    const options = ['-q', '-of', 'PNG', '-srcwin', x, y, width, height]
    execFileSync('gdal_translate', [...options, samplePath('drawn/forest/squirrel.png'), join(folder, `${id}.png`)])
    return `<tile id="${id}"><image width="${width}" height="${height}" source="${id}.png"/>`
  }
  const tileset = readFileSync(samplePath('drawn/forest/forest.tsx'), 'utf8')
  writeFileSync(
    join(folder, 'forest.tsx'),
    tileset.replace(/<tile id="(\d+)" x="(\d+)" y="(\d+)" width="(\d+)" height="(\d+)">\s*<image[^>]*>/g, crop),
  )
  copyFileSync(samplePath('drawn/forest/forest.tmx'), join(folder, 'forest.tmx'))
  return join(folder, 'forest.tmx')
}

let site
let browser
beforeAll(async () => {
  mkdirSync(inRepository('screenshots'), { recursive: true })
  if (chromiumPath) [site, browser] = await Promise.all([serveBuilt('test/pixi/page', ['maps.html']), launch()])
})
afterAll(async () => {
  await browser?.close()
  site?.close()
})

describe.each([8, 7])('Pixi %i', (version) => {
  let tab
  beforeAll(async () => {
    if (!chromiumPath) return
    tab = await openPage(browser)
    await tab.page.route('**/samples/**', (route) => {
      const path = samplePath(decodeURI(route.request().url().split('/samples/')[1]))
      // One LDtk sample names a backdrop that is not among the samples.
      return route.fulfill(existsSync(path) ? { path } : { body: Buffer.from(image.split(',')[1], 'base64') })
    })
    await tab.page.goto(`${site.url}maps.html?pixi=${version}`)
    await tab.page.waitForFunction('window.openMap')
  })
  async function run(play, ...inputs) {
    const result = await tab.page.evaluate(`(${play})(...${JSON.stringify(inputs)})`)
    expect(tab.errors.splice(0)).toEqual([])
    return result
  }
  async function pictureOf(path, size, readOptions = {}, options = {}) {
    const play = async (url, size, readOptions, options) => {
      const { map, draw, png, errors, view } = await openMap(url, options, readOptions)
      await draw(map.x, map.y, ...(size ?? [map.width, map.height]))
      return [png(), errors, view.destroy({ children: true })]
    }
    const [png, errors] = await run(play, `samples/${path}`, size, readOptions, options)
    expect(errors).toEqual([])
    return Buffer.from(png, 'base64')
  }

  for (const name of DRAWN)
    testWithTiled(`${name} is tmxrasterizer's picture`, async () => {
      const env = { ...process.env, QT_QPA_PLATFORM: 'offscreen' }
      execFileSync('tmxrasterizer', ['--no-smoothing', forOldTiled(name), picturePath(`tiled-${name}`)], {
        env,
        stdio: 'ignore',
      })
      const theirs = decode(readFileSync(picturePath(`tiled-${name}`)))
      const ours = await pictureOf(`drawn/${name}.tmx`, [theirs.width, theirs.height])
      writeFileSync(picturePath(`map-${version}-${name}`), ours)
      expect(differingShare(decode(ours), theirs)).toBeLessThan(0.01)
      const live = await pictureOf(`drawn/${name}.tmx`, [theirs.width, theirs.height], {}, { live: {} })
      expect(differingShare(decode(live), theirs)).toBeLessThan(0.01)
    })

  for (const name of ['desert', 'perspective_walls'])
    testWithTiled(`${name}, changed while it is drawn, is tmxrasterizer's picture of the changed file`, async () => {
      const play = async (url) => {
        const { map, world, eid, draw, png, nearlands, adapter, renderer, root, view } = await openMap(url, {
          live: {},
        })
        await draw(map.x, map.y, map.width, map.height)
        const [{ name, grid }] = map.layers
        const terrains = map.tilesets[0].terrainSets?.[0].terrains ?? [0]
        for (let i = 0; i < 150; i++) {
          const tile = i % 3 ? (1 + (i % 16)) | ((i % 8) << 29) : terrains[i % terrains.length]
          nearlands.setTile(world, eid, name, 4 + ((i * 7) % 23), 4 + ((i * 11) % 24), tile)
        }
        // One frame must do.
        adapter.syncDisplays(nearlands.updateNearlands(world))
        renderer.render(root)
        const gidAt = (_, at) => nearlands.getTile(world, eid, name, at % grid.columns, Math.floor(at / grid.columns))
        return [png(), Array.from({ length: grid.columns * grid.rows }, gidAt), view.destroy({ children: true })]
      }
      const [png, gids] = await run(play, `samples/drawn/${name}.tmx`)
      const file = readFileSync(samplePath(`drawn/${name}.tmx`), 'utf8')
        .replace(/<data[^>]*>[^<]*<\/data>/, `<data encoding="csv">${gids}</data>`)
        .replace('source="', `source="${samplePath('drawn')}/`)
      const [path, picture] = [inRepository(`screenshots/changed-${name}.tmx`), picturePath(`tiled-changed-${name}`)]
      writeFileSync(path, file)
      execFileSync('tmxrasterizer', ['--no-smoothing', path, picture], {
        env: { ...process.env, QT_QPA_PLATFORM: 'offscreen' },
        stdio: 'ignore',
      })
      writeFileSync(picturePath(`changed-${version}-${name}`), png, 'base64')
      expect(differingShare(decode(Buffer.from(png, 'base64')), decode(readFileSync(picture)))).toBeLessThan(0.001)
    })

  test('a change may empty a cell, fill an empty layer, or need another texture; a layer is one draw call', async () => {
    const play = async (map) => {
      const loadImage = async (url) => paint(48, 16, url.endsWith('green.png') ? [0, 0, 48, 16] : [0, 0, 0, 0])
      const { draw, world, eid, nearlands, renderer, root } = await openMap(map, { live: {}, loadImage })
      const colours = async () => (await draw(0, 0, 64, 1)).filter((_, i) => i % 16 === 8)
      const before = await colours()
      const { drawElements } = renderer.gl
      let calls = 0
      renderer.gl.drawElements = (...all) => drawElements.apply(renderer.gl, all, calls++)
      renderer.render(root)
      renderer.gl.drawElements = drawElements
      for (const [layer, column, gid] of [
        ['a', 0, 0],
        ['a', 1, 4],
        ['b', 2, 5],
      ])
        nearlands.setTile(world, eid, layer, column, 0, gid)
      await colours()
      return [before, calls, await colours()]
    }
    const map = mapOf([tiles('a', 1), tiles('b', 0)])
    map.tilesets.push({ ...tileset, firstgid: 4, name: 'green', image: 'green.png' })
    expect(await run(play, map)).toEqual([[BLUE, BLUE, BLUE, BLUE], 1, [0, GREEN, GREEN, BLUE]])
  })

  test('a camera follows on whole pixels, zooms, and shows its own floor alone, as any flat viewer does', async () => {
    const play = async (outside, inside) => {
      const seen = []
      for (const hasCamera of [true, false]) {
        const { world, adapter, nearlands, position, addActor, detector, view, settle, draw, renderer, root } =
          await openMap(outside, { live: {} })
        removeEntity(world, detector)
        nearlands.tuneNearlands(world, { cache: { max: 100 } })
        const house = await readTiled('house', { read: () => new TextEncoder().encode(JSON.stringify(inside)) })
        adapter.drawTileMap(world, nearlands.addTileMap(world, house, { z: 1000 }))
        const { eid } = addActor(300.3, 300, 0xffffff)
        await draw(268, 268, 64, 64)
        const camera = hasCamera && adapter.addCamera(world, renderer.screen, { follow: eid })
        if (!hasCamera) nearlands.addViewer(world, new nearlands.Viewpoint().setRect(268, 268, 64, 64, 64))
        if (!hasCamera) nearlands.addDetector(world, { follow: eid, radius: 100 })
        for (position.z[eid] of [0, 1000, 0]) {
          await settle()
          renderer.render(root)
          const pixel = new Uint8Array(4)
          renderer.gl.readPixels(4, 4, 1, 1, renderer.gl.RGBA, renderer.gl.UNSIGNED_BYTE, pixel)
          seen.push(pixel.indexOf(255))
        }
        if (!hasCamera) continue
        nearlands.componentsOf(world).Camera.zoom[camera] = 2
        await settle()
        seen.push([view.x, view.y, view.scale.x])
        removeEntity(world, camera)
        nearlands.tuneNearlands(world, { cache: { max: 0 } })
        await settle()
        seen.push(nearlands.streamStats(world).spawned)
      }
      return seen
    }
    expect(await run(play, mapOf([tiles('a', 1)]), mapOf([tiles('a', 2), tiles('b', 3)]))).toEqual([
      0,
      2,
      0,
      [-569, -568, 2],
      0,
      0,
      2,
      0,
    ])
  })

  testWithBoth("a level's background and IntGrid colours are drawn on request", async () => {
    const path = 'ldtk/Typical_TopDown_example.ldtk'
    const project = JSON.parse(readFileSync(samplePath(path), 'utf8'))
    const play = async (url) => {
      const loadImage = async () => Object.assign(document.createElement('canvas'), { width: 1024, height: 1024 })
      const seen = []
      for (const asked of [false, true]) {
        const { draw, map, world, eid, nearlands } = await openMap(url, {
          loadImage,
          live: {},
          background: asked,
          intGrid: asked,
        })
        const { x, y } = map.maps[0]
        for (const value of [0, 1]) {
          nearlands.setTile(world, eid, 'Collisions', x / 16 + 3, y / 16 + 3, value)
          await draw(x + 56, y + 56, 1, 1)
          seen.push((await draw(x + 56, y + 56, 1, 1))[0])
        }
      }
      return seen
    }
    const colours = [
      project.levels[0].__bgColor,
      project.defs.layers.find(({ identifier }) => identifier === 'Collisions').intGridValues[0].color,
    ]
    expect(await run(play, `samples/${path}`)).toEqual([
      0,
      0,
      ...colours.map((text) => Number.parseInt(text.slice(1), 16)),
    ])
  })

  testWithBoth('LDtk projects draw, and levels that stream as regions give the same picture', async () => {
    for (const name of ['Typical_TopDown_example', 'Entities', 'Test_file_for_API_showing_all_features']) {
      const whole = await pictureOf(`ldtk/${name}.ldtk`)
      writeFileSync(picturePath(`map-${version}-${name}`), whole)
      expect(new Set(decode(whole).data).size).toBeGreaterThan(10)
      expect(
        differingShare(decode(await pictureOf(`ldtk/${name}.ldtk`, undefined, { regions: true })), decode(whole)),
      ).toBe(0)
      const live = await pictureOf(`ldtk/${name}.ldtk`, undefined, { regions: true }, { live: { name } })
      expect(differingShare(decode(live), decode(whole))).toBe(0)
    }
  })

  test('no seam shows between tiles or chunks, at any zoom', async () => {
    const play = async (map) => {
      const seen = new Set()
      for (const smooth of [false, true]) {
        const { draw } = await openMap(map, { smooth })
        for (const zoom of [0.23, 0.5, 0.77, 1, 1.37, 2.9, 7.3])
          for (const colour of await draw(256.37 - 32 / zoom, 255.81 - 32 / zoom, 64, 64, zoom)) seen.add(colour)
      }
      return [...seen]
    }
    expect(await run(play, mapOf([tiles('ground', 2)]))).toEqual([GREEN])
  })

  test('tiles animate, and take their tint, opacity and parallax', async () => {
    const animation = [0, 2].map((tileid) => ({ tileid, duration: 100 }))
    const far = { data: Array.from({ length: 1600 }, (_, i) => (i === 0 ? 2 : 0)), parallaxx: 0.5, parallaxy: 0.5 }
    const play = async (animated, dimmed, scrolled) => {
      const { draw, clock } = await openMap(animated)
      const colours = []
      for (clock.now of [0, 150, 250]) colours.push((await draw(0, 0, 1, 1))[0])
      colours.push((await (await openMap(dimmed)).draw(0, 0, 1, 1))[0] >> 8)
      const row = (await (await openMap(scrolled)).draw(-12, -32, 64, 64)).slice(64 * 40, 64 * 41)
      return [...colours, row.indexOf(0x00ff00)]
    }
    const maps = [
      mapOf([tiles('a', 1)], { tiles: [{ id: 0, animation }] }),
      mapOf([tiles('a', 2, { opacity: 0.5, tintcolor: '#ff80ff' })]),
      mapOf([tiles('a', 2, far)]),
    ]
    // The screen's centre is at x = 20, so the layer has come 10 along.
    expect(await run(play, ...maps)).toEqual([RED, BLUE, RED, 64, 22])
  })

  test('a layer in ySort sorts with actors, and a click goes to what is on top', async () => {
    const wall = { data: Array.from({ length: 1600 }, (_, i) => (i === 40 ? 3 : 0)) }
    const play = async (map) => {
      const { draw, addActor, hit } = await openMap(map, { ySort: ['walls'] })
      const at = async (y) => (await draw(0, 0, 16, 48))[y * 16]
      addActor(0, 24, 0xffffff)
      const colours = [await at(12), await at(20)]
      const front = addActor(0, 34, 0xff0000)
      addActor(0, 34, 0x00ff00, { layer: 'ground' })
      addActor(0, 33, 0x00ff00)
      return [...colours, await at(20), hit(8, 22) === front]
    }
    expect(await run(play, mapOf([tiles('ground', 2), tiles('walls', 3, wall)]))).toEqual([WHITE, BLUE, RED, true])
  })

  test('a texture is loaded once, tried again, and released with its last chunk, without a warning', async () => {
    const play = async (map) => {
      let tries = 0
      const [{ warn }, warnings] = [console, []]
      console.warn = (...words) => warnings.push(words.join(' '))
      const loadImage = async (src) => {
        if (++tries === 1) throw new Error('offline')
        const image = Object.assign(new Image(), { src })
        return image.decode().then(() => image)
      }
      const { draw, clock, world, detector, nearlands } = await openMap(map, { loadImage })
      const timer = setInterval(() => void Object.assign(clock, { now: clock.now + 100 }), 5)
      const [colour] = await draw(0, 0, 1, 1)
      const before = gpu.Texture
      nearlands.componentsOf(world).Detector.x[detector] = 1e6
      while (nearlands.streamStats(world).spawned > 0) await draw(0, 0, 1, 1)
      clearInterval(timer)
      console.warn = warn
      return [colour, tries, before - gpu.Texture, ...warnings]
    }
    expect(await run(play, mapOf([tiles('a', 1), tiles('b', 2)]))).toEqual([GREEN, 2, 1])
  })

  test("a tileset that just fits the device's textures is drawn to its last tile, and a larger one is reported", async () => {
    const play = async (map) => {
      const results = []
      for (const height of [mostTexels, mostTexels + 16]) {
        Object.assign(map.tilesets[0], { imageheight: height, tilecount: (height / 16) * 3 })
        map.layers[0].data.fill(map.tilesets[0].tilecount)
        const loadImage = async () => paint(48, height, [32, height - 16, 16, 16])
        const { draw, clock, errors } = await openMap(map, { loadImage })
        const timer = setInterval(() => void Object.assign(clock, { now: clock.now + 100 }), 5)
        results.push([(await draw(8, 8, 1, 1))[0], errors])
        clearInterval(timer)
      }
      return results
    }
    expect(await run(play, mapOf([tiles('a', 1)]))).toEqual([
      [GREEN, []],
      [0, [expect.stringMatching(/texels along a side. Split it/)]],
    ])
  })

  if (version === 8)
    test('on WebGPU, the largest texture is that of its own device', async () => {
      const play = (map) => errorsOnWebGpu(map, 3000, async () => paint(48, 3200, [0, 0, 1, 1]))
      expect(await run(play, mapOf([tiles('a', 1)]))).toEqual([expect.stringMatching(/takes 3000 texels/)])
    })

  test('a tile in the partial last column of an LDtk image is drawn as far as it goes', async () => {
    const project = projectWithPartialTile(1, [0, 0])
    const play = async (map) =>
      (await openMap(map, { loadImage: async () => paint(44, 32, [32, 0, 12, 16]) })).draw(11, 8, 2, 1)
    expect(await run(play, project)).toEqual([GREEN, 0])
  })

  test("a tile object is drawn unless its kind is the game's, and then if it is in kinds", async () => {
    const objects = ['plain', 'own', 'both'].map((type, i) => ({
      id: i + 1,
      type,
      gid: i + 1,
      x: i * 16,
      y: 16,
      width: 16,
      height: 16,
    }))
    const play = async (map) => {
      const before = (world, { defineKind }) => ['own', 'both'].map((kind) => defineKind(world, kind, { spawn() {} }))
      const { draw } = await openMap(map, { before, kinds: ['both'] })
      await draw(0, 0, 48, 1)
      return (await draw(0, 0, 48, 1)).filter((_, i) => i % 16 === 8)
    }
    expect(await run(play, mapOf([{ type: 'objectgroup', id: 1, objects }]))).toEqual([RED, 0, BLUE])
  })
})
