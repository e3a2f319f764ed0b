// The built village, played on both adapters with frames stepped by hand.
import { readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { readTiled } from '../../src/formats.ts'
import { countPixels } from '../examples/pages.ts'
import { inRepository, launch, openPage, screenshot, serveBuilt } from '../support/browser.ts'
import { chromiumPath, testWithChromium } from '../support/needs.ts'

const map = await readTiled(inRepository('sample-game/public/village/map/village.tmj'), { read: readFile })
const [start, inn, oak] = ['start', 'inn', 'old oak'].map((name) => {
  const { anchor, shapes } = map.objects.find(({ data }) => data.name === name).data
  const ys = shapes[0].points.map(({ y }) => y)
  return { ...anchor, footDepth: Math.max(...ys) - Math.min(...ys) }
})
const beside = ({ x, y }, across, down) => ({ x: x + across, y: y + down })
/** Along the roads: over two bridges, past the farm, and back to the start. */
// biome-ignore format: one route, not ten lines
const LAP = [[1080, -10], [1080, -790], [-200, -790], [-300, -744], [-1030, -744], [-1030, 10], [-80, 20], [0, 0]]
  .map(([across, down]) => beside(start, across, down))
const CLOAK = [0xd8, 0x43, 0x2f]
const DETECTOR = [0xe8, 0x79, 0xf9]

/** Runs in the page. Drawing is slow in software, so only `pixels` draws. */
function addHelpers() {
  const { Position, Villager, Walker, player, view, app, update } = window.village
  const position = () => ({ x: Position.x[player], y: Position.y[player] })
  const inside = (display) => [display, ...display.children.flatMap(inside)]
  const run = (frames, ms = 50) => {
    for (let i = 0; i < frames; i++) update(ms)
    return position()
  }
  const aim = ({ x, y }) => {
    Walker.goalX[player] = x
    Walker.goalY[player] = y
  }
  /** Rests past a refresh. Game time stands still during the loads, so that a slow machine plays the same game. */
  async function load() {
    aim(position())
    run(4)
    do {
      await new Promise((resolve) => setTimeout(resolve))
      // A square of the meadow that has closed asks for one more refresh.
      const { queued, loading } = village.stats()
      update(queued + loading === 0 ? 50 : 0)
    } while (!village.isLoaded())
  }
  function pixels(left = 0, top = 0, width = app.renderer.gl.canvas.width, height = app.renderer.gl.canvas.height) {
    const { gl } = app.renderer
    const bytes = new Uint8Array(width * height * 4)
    village.step(0)
    gl.readPixels(left, gl.canvas.height - top - height, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes)
    return bytes
  }
  window.play = {
    run,
    load,
    async jump(place) {
      Position.x[player] = place.x
      Position.y[player] = place.y
      Walker.heading[player] = Math.PI / 2
      await load()
    },
    /** A villager at a door would stand before the figure. */
    sendVillagersTo({ x, y }) {
      Villager.places.forEach((_, eid) => {
        Villager.places[eid] = [{ x, y }]
        Villager.restsUntil[eid] = 0
        Position.x[eid] = x
        Position.y[eid] = y
      })
    },
    count: (colour) => pixels().filter((_, i, all) => i % 4 === 0 && colour.every((c, k) => all[i + k] === c)).length,
    /** Around the figure's body. */
    reddish() {
      const { x, y } = view.toGlobal(position())
      return pixels(Math.round(x) - 15, Math.round(y) - 35, 30, 35).filter(
        (red, i, all) => i % 4 === 0 && red > all[i + 1] + 30,
      ).length
    },
    brightnessAt(place) {
      const { x, y } = view.toGlobal(place)
      const [red, green, blue] = pixels(Math.round(x), Math.round(y), 1, 1)
      return red + green + blue
    },
    showShadows(shown) {
      for (const display of inside(view)) if (display.skew.x < -1) display.renderable = shown
    },
    /** Walks, then waits until the cache is empty. */
    async follow(places) {
      let cached = 0
      for (const place of places) {
        for (let legs = 0; legs < 10 && Math.hypot(position().x - place.x, position().y - place.y) > 1; legs++) {
          aim(place)
          run(80)
          await load()
          village.step(0)
          cached = Math.max(cached, village.stats().cached)
        }
      }
      run(110)
      while (village.stats().cached > 0) run(1)
      run(100, 0)
      village.step(0)
      return { ...position(), ...gpu, ...village.stats(), mostCached: cached, displays: inside(app.stage).length }
    },
  }
}

test('the map reads without a warning, and each of its pictures is there in the size that it says', () => {
  expect(map.warnings).toEqual([])
  const props = map.objects.filter(({ kind }) => ['prop', 'decoration'].includes(kind))
  expect(props.length).toBeGreaterThan(500)
  for (const { data } of props)
    expect(readFileSync(data.tile.image, 'utf8')).toContain(`width="${data.width}" height="${data.height}" viewBox`)
})

let site
let browser
beforeAll(async () => {
  if (chromiumPath) [site, browser] = await Promise.all([serveBuilt('sample-game', ['village/index.html']), launch()])
})
afterAll(async () => {
  await browser?.close()
  site?.close()
})

describe.each([
  [7, '', 8],
  [8, '&pixi=8', 7],
])('the village on Pixi %i', (version, query, other) => {
  let tab
  const play = (verb, ...args) => tab.page.evaluate(([verb, args]) => window.play[verb](...args), [verb, args])

  async function open(options) {
    const opened = await openPage(browser, options)
    await opened.page.goto(`${site.url}village/?manual${query}`)
    await opened.page.waitForFunction('window.village')
    await opened.page.evaluate(addHelpers)
    await opened.page.evaluate('play.load()')
    return opened
  }

  async function hold(key, frames) {
    await tab.page.keyboard.down(key)
    await play('run', frames)
    await tab.page.keyboard.up(key)
    return play('run', 5)
  }

  beforeAll(async () => {
    if (chromiumPath) tab = await open()
  })
  afterEach(() => expect(tab?.errors.splice(0) ?? []).toEqual([]))
  afterAll(() => tab?.page.close())

  testWithChromium('it downloads one Pixi, loads a part of the map, and links on', async () => {
    const { page } = tab
    const scripts = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))
    expect(scripts.flatMap((name) => /\/pixi(\d)-/.exec(name)?.[1] ?? [])).toEqual([`${version}`])
    const { objects, spawned, failed } = await page.evaluate('village.step(), village.stats()')
    expect([spawned > 100, spawned < objects / 2, failed]).toEqual([true, true, 0])
    expect(await page.isVisible('#status')).toBe(false)
    const links = await page.$$eval('a', (links) => links.map(({ href }) => href))
    expect(links).toEqual([site.url, `${site.url}village/?pixi=${other}`])
    await screenshot(page, `village-${version}`)
  })

  testWithChromium('each key walks its way while it is held', async () => {
    await play('jump', start)
    const ways = { d: [1, 0], s: [0, 1], a: [-1, 0], w: [0, -1] }
    const arrows = { ArrowRight: ways.d, ArrowDown: ways.s, ArrowLeft: ways.a, ArrowUp: ways.w }
    let from = start
    for (const [key, [across, down]] of Object.entries({ ...ways, ...arrows })) {
      const to = await hold(key, 4)
      expect(to).toEqual(beside(from, across * 38, down * 38))
      from = to
    }
  })

  testWithChromium('a house, a tree and the pond stop the figure', async () => {
    for (const obstacle of [beside(inn, 50, 0), oak]) {
      await play('jump', beside(obstacle, 0, 40))
      const gap = (await hold('w', 30)).y - obstacle.y
      expect([gap > 0, gap < 15]).toEqual([true, true])
    }
    await play('jump', beside(start, 380, 40))
    expect((await hold('s', 40)).y).toBeLessThan(start.y + 130)
  })

  testWithChromium('the figure is drawn before a house and a tree, and shows through from behind', async () => {
    await play('sendVillagersTo', LAP[1])
    await play('jump', start)
    const whole = await play('count', CLOAK)
    expect(whole).toBeGreaterThan(100)
    for (const obstacle of [inn, oak]) {
      await play('jump', beside(obstacle, 0, 6))
      expect(await play('count', CLOAK)).toBeGreaterThan(whole * 0.95)
      await play('jump', beside(obstacle, 0, -Math.max(obstacle.footDepth + 6, 50)))
      await play('run', 10)
      expect(await play('count', CLOAK)).toBe(0)
      expect(await play('reddish')).toBeGreaterThan(whole / 2)
    }
  })

  testWithChromium('beyond the edges of the map the meadow goes on, and no button covers the figure', async () => {
    for (const place of [
      { x: 1900, y: -50 },
      { x: -50, y: 1400 },
      { x: 1900, y: 9000 },
      { x: 9000, y: 1400 },
    ]) {
      await play('jump', place)
      const { x, y } = await tab.page.evaluate('({ ...village.view.toGlobal(play.run(1)) })')
      const covers = ([x, y]) => [0, 25, 50].map((up) => document.elementFromPoint(x, y - up).tagName)
      expect(await tab.page.evaluate(covers, [x, y])).toEqual(['CANVAS', 'CANVAS', 'CANVAS'])
      expect(await play('count', [0x23, 0x30, 0x3a])).toBeLessThan(100)
    }
  })

  testWithChromium('the water moves', async () => {
    await play('jump', beside(start, 380, 90))
    const ripples = new Set()
    for (let i = 0; i < 4; i++) ripples.add(await tab.page.evaluate('play.run(6), play.count([0x42, 0x9f, 0xb3])'))
    expect(ripples.size).toBeGreaterThan(1)
  })

  testWithChromium('after a network failure it says so, and recovers', async () => {
    const { page } = await openPage(browser)
    await page.route('**/ground.svg', (route) => route.abort())
    await page.goto(`${site.url}village/?${query}`)
    await page.waitForSelector('text=The connection is lost')
    await page.unroute('**/ground.svg')
    await page.waitForSelector('#status', { state: 'hidden' })
    // The page's background, which the buttons share.
    expect(countPixels(await page.screenshot(), (...colour) => `${colour}` === `${[0x23, 0x30, 0x3a]}`)).toBeLessThan(
      10_000,
    )
    await page.close()
  })

  testWithChromium("a tree's shadow darkens the ground, but not a figure further back", async () => {
    const look = async (shadows) => {
      await play('showShadows', shadows)
      return [await play('brightnessAt', beside(oak, 60, -24)), await play('count', CLOAK)]
    }
    await play('jump', beside(oak, 90, -8))
    const [[lit, litCloak], [shaded, shadedCloak]] = [await look(false), await look(true)]
    expect(shaded).toBeLessThan(lit * 0.9)
    expect(litCloak).toBeGreaterThan(100)
    expect(shadedCloak).toBe(litCloak)
  })

  testWithChromium('a key and a button turn the debug overlay on and off', async () => {
    await play('jump', start)
    await tab.page.keyboard.press('i')
    await hold('d', 60)
    expect(await play('count', DETECTOR)).toBeGreaterThan(200)
    await screenshot(tab.page, `village-${version}-overlay`)
    await tab.page.click('#inspect')
    expect(await play('count', DETECTOR)).toBe(0)
  })

  testWithChromium('laps of the village stream out all that they stream in', async () => {
    await play('jump', start)
    const laps = []
    for (let lap = 0; lap < 2; lap++) {
      // The overlay makes new geometry in every frame, so it has the most to leak.
      await tab.page.keyboard.press('i')
      await play('follow', LAP.slice(0, 1))
      await tab.page.keyboard.press('i')
      laps.push(await play('follow', LAP))
    }
    const [first, second] = laps
    expect(second).toMatchObject({ x: start.x, y: start.y, failed: 0, spawned: first.spawned })
    expect(second.mostCached).toBeGreaterThan(50)
    expect(second.spawned).toBeLessThan(second.objects / 2)
    for (const count of ['displays', 'Buffer', 'Texture']) expect(second[count]).toBeLessThanOrEqual(first[count])
  })

  testWithChromium('by touch one farms, fences and enters a house, and all is there after a reload', async () => {
    const { page, errors } = await open({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true })
    const middleOf = (column, row) => ({ x: column * 48 + 24, y: row * 48 + 24 })
    const jump = (place) => page.evaluate((place) => play.jump(place), place)
    async function walkTo(goal) {
      const { x, y } = await page.evaluate((goal) => ({ ...village.view.toGlobal(goal) }), goal)
      await page.touchscreen.tap(x, y)
      return page.evaluate('play.run(25)')
    }
    await jump(middleOf(41, 36))
    for (const tool of ['#till', '#plant']) await page.tap(tool)
    for (const column of [41, 42, 43]) {
      await jump(middleOf(column, 34))
      await page.tap('#fence')
    }
    await jump(middleOf(42, 34))
    expect((await walkTo(middleOf(42, 36))).y).toBeLessThan(35.7 * 48)

    const stroll = await page.evaluate(
      ([from, to]) => {
        const { Position, Villager } = village
        const eid = Villager.places.findIndex(Boolean)
        Villager.places[eid] = [to]
        // It takes a new goal once it has stood still for a while.
        for (let frame = 0; frame < 3000 && Math.hypot(Position.x[eid] - to.x, Position.y[eid] - to.y) > 1; frame++) {
          Villager.restsUntil[eid] = 0
          village.update(100)
        }
        ;[Position.x[eid], Position.y[eid]] = [from.x, from.y]
        let [aside, nearest] = [0, Infinity]
        for (let frame = 0; frame < 100; frame++) {
          play.run(1)
          aside = Math.max(aside, Math.abs(Position.x[eid] - from.x))
          nearest = Math.min(nearest, Math.hypot(Position.x[eid] - to.x, Position.y[eid] - to.y))
        }
        return { aside, nearest }
      },
      [middleOf(42, 34), middleOf(42, 36)],
    )
    expect([stroll.aside > 48, stroll.nearest < 1]).toEqual([true, true])

    // A thatched house has its door 40 pixels to the left.
    const door = beside(map.objects.find(({ data }) => data.tile?.image.includes('thatched')).data.anchor, -40, 0)
    const floor = () => page.evaluate('village.Position.z[village.player]')
    await jump(beside(door, 0, 30))
    await walkTo(beside(door, 0, -30))
    const farm = () => page.evaluate(() => [village.tileAt('soil', 41, 37), village.tileAt('fences', 41, 35)])
    const built = await farm()
    expect([await floor(), built.includes(0)]).toEqual([1, false])

    await page.evaluate('village.save()')
    await page.waitForTimeout(500)
    await page.reload()
    await page.waitForFunction('window.village')
    await page.evaluate(addHelpers)
    await page.evaluate('play.load()')
    expect([await floor(), await farm()]).toEqual([1, built])
    expect(await page.evaluate("village.tileAt('crops', 41, 37)")).toBeGreaterThan(0)
    const outside = await walkTo({ x: 4.5 * 48, y: 7.5 * 48 })
    expect([await floor(), outside.x, errors]).toEqual([0, door.x, []])
    await page.close()
  })

  testWithChromium('the farm and the meadow have their rules, and a second tab is kept out', async () => {
    const { page, errors } = await open({ viewport: { width: 800, height: 360 }, hasTouch: true, isMobile: true })
    const middleOf = (column, row) => ({ x: column * 48 + 24, y: row * 48 + 24 })
    const jump = (place) => page.evaluate((place) => play.jump(place), place)
    const tileAt = (...cell) => page.evaluate((cell) => village.tileAt(...cell), cell)
    const use = (tool) => page.evaluate((tool) => village.use(tool), tool)
    const head = (place, frames) =>
      page.evaluate(
        ([{ x, y }, frames]) => {
          village.Walker.goalX[village.player] = x
          village.Walker.goalY[village.player] = y
          return play.run(frames)
        },
        [place, frames],
      )

    // The road takes no hoe, and the message moves no button.
    const before = await page.locator('#till').boundingBox()
    await jump(middleOf(38, 34))
    await use('till')
    expect([await page.textContent('#news'), await page.locator('#till').boundingBox()]).toEqual([
      'Not on the road.',
      before,
    ])

    // Nor does a garden.
    const garden = await page.evaluate(() => {
      const { Position, Walker, player, tileAt } = village
      const found = { messages: new Set(), changed: 0 }
      for (let row = 1; row < 60; row++) {
        for (let column = 0; column < 80; column++) {
          const gid = tileAt('plants', column, row)
          if (gid <= 133) continue
          Position.x[player] = column * 48 + 24
          Position.y[player] = row * 48 - 24
          Walker.heading[player] = Math.PI / 2
          village.use('till')
          found.messages.add(document.querySelector('#news').textContent)
          if (tileAt('plants', column, row) !== gid) found.changed++
        }
      }
      return [found.messages.has('That is somebody’s garden.'), found.changed]
    })
    expect(garden).toEqual([true, 0])

    // The edge of soil takes a seed, and no flower stays on it.
    await jump(middleOf(42, 35))
    await use('till')
    await jump(middleOf(41, 35))
    await use('plant')
    const flowers = await Promise.all([40, 41, 42, 43].map((column) => tileAt('plants', column, 36)))
    expect([flowers, (await tileAt('crops', 41, 36)) > 0]).toEqual([[0, 0, 0, 0], true])
    await page.evaluate('play.run(260)')
    await use('plant')

    // A fence that one stands against comes down.
    await jump(middleOf(42, 32))
    await use('fence')
    await head(middleOf(42, 35), 6)
    const built = await tileAt('fences', 42, 33)
    await use('fence')
    expect([built > 0, await tileAt('fences', 42, 33)]).toEqual([true, 0])

    // The spring blocks, a stray hen takes the pumpkin, and a button leads home.
    await jump(middleOf(53, -6))
    expect((await head(middleOf(45, -6), 60)).x).toBeGreaterThan(47 * 48)
    let hen
    for (let step = 1; !hen; step++) {
      await jump(middleOf(-12, step * 8))
      hen = await page.evaluate(() => village.near('decoration').find(({ key }) => `${key}`.startsWith('stray')))
    }
    await jump(beside(hen, 90, 0))
    await page.evaluate('village.step(0)')
    await screenshot(page, `village-${version}-meadow`)
    await jump(beside(hen, 0, 0))
    await page.evaluate('play.run(4), village.step(0)')
    expect(await page.textContent('#basket')).toBe('Pumpkins: 0 · Hens brought home: 1')
    await page.tap('#home')
    expect(await page.evaluate('play.run(1)')).toEqual({ x: start.x, y: start.y })

    const second = await page.context().newPage()
    await second.goto(page.url())
    await second.waitForSelector('text=open in another tab')
    expect(errors).toEqual([])
    await page.context().close()
  })

  testWithChromium('no frame is empty as one enters a house, stays a while, and leaves it', async () => {
    const door = beside(map.objects.find(({ data }) => data.tile?.image.includes('thatched')).data.anchor, -40, 0)
    const brightnessOnArrival = (down) => {
      const { Position, Walker, player } = village
      const floor = Position.z[player]
      Walker.goalY[player] = Position.y[player] + down
      for (let frame = 0; frame < 100 && Position.z[player] === floor; frame++) play.run(1, 16)
      const { x, y } = play.run(0)
      return [Position.z[player], play.brightnessAt({ x: x + 60, y: y + (floor === 0 ? -60 : 40) })]
    }
    await play('jump', beside(door, 0, 30))
    const [inside, room] = await tab.page.evaluate(brightnessOnArrival, -60)
    // Long enough for the cache to empty.
    await play('run', 200)
    const [outside, street] = await tab.page.evaluate(brightnessOnArrival, 90)
    // The page's background sums to 141.
    expect([inside, outside, Math.min(room, street) > 220]).toEqual([1, 0, true])
  })

  testWithChromium("the meadow's trees have shadows, and the figure shows through them", async () => {
    await play('jump', { x: -1500, y: 1400 })
    const tree = await tab.page.evaluate(() => village.near('prop')[0].data.anchor)
    await play('jump', beside(tree, 0, 8))
    const whole = await play('count', CLOAK)
    const ground = beside(tree, 60, -24)
    const lit = await play('showShadows', false).then(() => play('brightnessAt', ground))
    const shaded = await play('showShadows', true).then(() => play('brightnessAt', ground))
    await play('jump', beside(tree, 0, -60))
    await play('run', 10)
    expect([whole > 100, shaded < lit * 0.9, (await play('reddish')) > whole / 2]).toEqual([true, true, true])
  })

  testWithChromium('a save of version 1 moves into the store, whole', async () => {
    const { page, errors } = await openPage(browser)
    const save = readFileSync(inRepository('test/fixtures/village-save-1.json'), 'utf8')
    await page.addInitScript((save) => {
      if (!sessionStorage.hasOpened) localStorage.setItem('nearlands-village', save)
      sessionStorage.hasOpened = 'yes'
    }, save)
    for (const _ of ['from localStorage', 'from the store']) {
      await page.goto(`${site.url}village/?manual&${query}`)
      await page.waitForFunction('window.village')
      const found = await page.evaluate(() => [village.Position.x[village.player], village.tileAt('soil', 41, 37) > 0])
      expect(found).toEqual([JSON.parse(save).player.x, true])
      await page.evaluate(() => localStorage.clear())
      await page.waitForTimeout(500)
    }
    expect(errors).toEqual([])
    await page.close()
  })

  testWithChromium('on a phone the controls fit, and a tap walks to its place', async () => {
    const { page, errors } = await open({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true })
    const goal = beside(start, 130, 50)
    const { x, y } = await page.evaluate((goal) => ({ ...village.view.toGlobal(goal) }), goal)
    await page.touchscreen.tap(x, y)
    const end = await page.evaluate('play.run(40)')
    expect(Math.hypot(end.x - goal.x, end.y - goal.y)).toBeLessThan(3)
    const boxes = await page.$$eval('nav > *', (all) => all.map((element) => element.getBoundingClientRect().toJSON()))
    expect(boxes.map(({ top, right }) => top === boxes[0].top && right <= 390)).toEqual([true, true, true])
    expect(await page.isVisible('text=Tap or drag to walk')).toBe(true)
    await page.evaluate('village.step()')
    await screenshot(page, `village-${version}-phone`)
    expect(errors).toEqual([])
    await page.close()
  })
})

testWithChromium('without ?manual it runs by itself, and a map that cannot be read gets a message', async () => {
  const { page, errors } = await openPage(browser)
  await page.goto(`${site.url}village/`)
  await page.waitForSelector('#status', { state: 'hidden' })
  expect([await page.evaluate('typeof village'), errors]).toEqual(['undefined', []])
  await page.route('**/village.tmj', (route) => route.fulfill({ status: 404 }))
  await page.reload()
  expect(await page.textContent('text=The village cannot start')).toMatch(/village\.tmj.*404/)
  await page.close()
})
