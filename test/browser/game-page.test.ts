// The built game's page: files, saves, phones, the inspector, and graphics that fail.
import { expect } from 'vitest'
import { screenshot } from '../support/browser.ts'
import { dropFile, startGame, useGameSite } from '../support/game.ts'
import { readSample, testWithBoth, testWithChromium } from '../support/needs.ts'

const open = useGameSite()
const surveyOf = (page) => page.evaluate(() => sample.game().survey)

async function openInspector(page) {
  await page.keyboard.press('i')
  await page.waitForSelector('.inspector')
  await page.evaluate(() => drive.frames(1))
  return (label) => page.getByText(label, { exact: true }).click()
}

testWithBoth('a dropped SRTM tile can be walked across, among a million objects', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  const generated = await surveyOf(page)
  await dropFile(page, 'N44W072.hgt', readSample('heightmaps/N44W072.hgt'))
  const dropped = await surveyOf(page)
  expect(dropped).not.toEqual(generated)
  await (await openInspector(page))('Scatter 1,000,000 objects')
  await page.keyboard.press('i')

  const walk = await page.evaluate(async () => {
    const game = sample.game()
    const { LandscapeTile } = sample.componentsOf(game)
    const look = () => ({
      keys: Array.from(sample.query(game, [sample.Glowcap]), (eid) => sample.objectOf(game, eid).key),
      meshes: Array.from(sample.query(game, [LandscapeTile]), (eid) => LandscapeTile.column[eid]).join(),
    })
    await drive.until(() => sample.streamStats(game).objects > 1_000_000)
    await drive.zoom(500)
    await drive.settle()
    const looks = [look()]
    // Mount Washington, the tile's highest sample, lies at 70% of its width and 73% of its height from the north-west.
    // Its cliffs stop the hero on the way, so the last stretch is a jump.
    await drive.walkTo(1970, -3200, { seconds: 0.2, drawEvery: 30 })
    await drive.settle()
    looks.push(look())
    sample.moveTo(game.hero, { x: 1970, y: -3200, z: 0 })
    await drive.settle()
    return { looks, height: drive.hero().z }
  })
  const [before, after] = walk.looks
  expect(Math.min(before.keys.length, after.keys.length)).toBeGreaterThan(200)
  expect(after.keys.filter((key) => before.keys.includes(key))).toEqual([])
  expect(after.meshes).not.toBe(before.meshes)
  expect(walk.height).toBeGreaterThan(380)
  await screenshot(page, 'game-srtm')

  await startGame(page, url)
  expect(await surveyOf(page)).toEqual(dropped)
  expect(await page.evaluate(() => drive.hero().z)).toBe(walk.height)
  await page.click('#home')
  await page.evaluate(() => drive.settle())
  expect(await surveyOf(page)).toEqual(generated)
  expect(errors).toEqual([])
})

testWithChromium('a bad file gets a message, as text, and the game goes on', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  await page.evaluate(() => Object.assign(window, { first: sample.game() }) && 0)
  const voids = 'ncols 2\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9\n-9 -9'
  for (const [name, text, message] of [
    ['<b>x.png', '<!doctype html>', /cannot be played.*<b>x\.png/],
    ['voids.asc', voids, /cannot be played.*void/],
  ]) {
    const shown = page.getByText(message).waitFor()
    await dropFile(page, name, Buffer.from(text))
    await shown
  }
  expect(await page.evaluate(() => sample.game() === first && !first.ended)).toBe(true)
  expect(errors).toEqual([])
})

testWithChromium('a damaged save is set aside, with a message', async () => {
  const { page, errors, url } = await open()
  const damaged = '{"format":"five-beacons","version":1,"se'
  await page.addInitScript((text) => localStorage.setItem('five-beacons', text), damaged)
  const shown = page.getByText(/it is damaged.*kept aside/).waitFor()
  await startGame(page, url)
  await shown
  const stored = Object.entries(await page.evaluate(() => ({ ...localStorage }))).sort()
  expect(stored).toEqual([
    ['five-beacons', expect.stringContaining('"progress"')],
    [expect.stringContaining('set-aside'), damaged],
  ])
  expect(errors).toEqual([])
})

testWithChromium('without WebGL2 the page says so', async () => {
  const { page, errors, url } = await open()
  await page.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype
    HTMLCanvasElement.prototype.getContext = function (type, options) {
      return type === 'webgl2' ? null : getContext.call(this, type, options)
    }
  })
  await page.goto(url)
  await page.getByText('needs WebGL2').waitFor()
  expect(errors).toEqual([])
})

testWithChromium('after a lost context the same picture comes back', async () => {
  const { page, errors, url } = await open()
  await startGame(page, url)
  const { colours, changed } = await page.evaluate(async () => {
    const canvas = document.querySelector('#view')
    const extension = canvas.getContext('webgl2').getExtension('WEBGL_lose_context')
    const after = (event, action) =>
      new Promise((resolve) => action(canvas.addEventListener(event, () => setTimeout(resolve))))
    const before = drive.pixels()
    await after('webglcontextlost', () => extension.loseContext())
    await drive.frames(2, 0)
    await after('webglcontextrestored', () => extension.restoreContext())
    return { colours: new Set(before).size, changed: drive.differences(before, drive.pixels()) }
  })
  expect(colours).toBeGreaterThan(3000)
  expect(changed).toBe(0)
  expect(errors).toEqual([])
})

testWithChromium('a mountain hides what is behind it, and its shadow', async () => {
  const { page, url } = await open()
  await startGame(page, url, { radius: 1700 })
  const changed = await page.evaluate(async () => {
    await drive.zoom(7)
    await drive.settle()
    const game = sample.game()
    const { Position, Look } = sample
    const summit = game.survey.beacons.reduce((best, beacon) => (beacon.z > best.z ? beacon : best))
    const tower = sample.entityOf(game, `beacon:${game.survey.beacons.indexOf(summit)}`)
    const pixelsOfTower = (north) => {
      Position.y[tower] = summit.y + north
      Look.scale[tower] = 0
      const without = drive.pixels()
      Look.scale[tower] = 6
      return drive.differences(without, drive.pixels())
    }
    const behind = pixelsOfTower(200)
    sample.stage.passes.things.container.visible = false
    return { behind, shadowBefore: pixelsOfTower(-150) }
  })
  expect(changed.behind).toBe(0)
  expect(changed.shadowBefore).toBeGreaterThan(5)
})

testWithChromium('on a phone a tap walks and a pinch zooms', async () => {
  const { page, errors, url } = await open({ viewport: { width: 360, height: 680 }, hasTouch: true, isMobile: true })
  await startGame(page, url)
  const touches = await page.context().newCDPSession(page)
  const fingers = (gap) => [180 - gap, 180 + gap].map((x, id) => ({ x, y: 300, id }))
  for (const [type, touchPoints] of [
    ['touchStart', fingers(90)],
    ['touchMove', fingers(30)],
    ['touchEnd', []],
  ])
    await touches.send('Input.dispatchTouchEvent', { type, touchPoints })
  expect(await page.evaluate(() => [sample.game().camera.zoom > 100, sample.game().intent.goal])).toEqual([
    true,
    undefined,
  ])
  await page.touchscreen.tap(280, 400)
  expect(await page.evaluate(() => sample.game().intent.goal.x - drive.hero().x)).toBeGreaterThan(2)

  await page.click('nav a')
  expect(page.url()).toBe(`${url}village/`)
  await page.waitForSelector('canvas')
  expect(errors).toEqual([])
})

testWithChromium("each of the inspector's views and tools does what it says", async () => {
  const { page, errors, url } = await open({ viewport: { width: 960, height: 700 } })
  await startGame(page, url)
  const press = await openInspector(page)
  const count = (colours) => {
    const pixels = drive.pixels()
    return colours.map(
      ([red, green, blue]) =>
        pixels.filter((pixel) => (pixel & 0xffffff) === (red | (green << 8) | (blue << 16))).length,
    )
  }
  await page.evaluate(() => drive.frames(6, 0.2))
  await screenshot(page, 'game-inspector')
  expect(
    Math.min(
      ...(await page.evaluate(count, [
        [255, 236, 80],
        [255, 40, 200],
      ])),
    ),
  ).toBeGreaterThan(100)
  await page.evaluate(() => drive.zoom(20))
  for (const label of ['Spatial index', 'Detectors']) await press(label)
  const views = {
    'Spatial index': [
      [255, 236, 80],
      [200, 130, 255],
    ],
    Detectors: [
      [255, 40, 200],
      [255, 200, 245],
    ],
    'Objects by flag': [
      [0, 255, 255],
      [200, 200, 200],
    ],
    'Clusters by level': [[255, 150, 0]],
    'Landscape nodes': [[255, 255, 255]],
  }
  for (const [label, colours] of Object.entries(views)) {
    expect(Math.max(...(await page.evaluate(count, colours))), label).toBeLessThan(5)
    await press(label)
    expect(Math.min(...(await page.evaluate(count, colours))), label).toBeGreaterThan(20)
    await screenshot(page, `game-inspector-${label.split(' ')[0].toLowerCase()}`)
    await press(label)
  }
  await page.evaluate(() => drive.frames(12))
  expect(await page.textContent('.counts')).toMatch(/plants +[\d,]{5,}/)
  expect(await page.textContent('.times')).toMatch(/treeTrigger +\d.*lodMorph +\d/s)

  await press('Explain on a click')
  await page.mouse.click(480, 380)
  await page.evaluate(() => drive.frames(1))
  expect(await page.textContent('.explanation')).toMatch(/\nstate: spawned\nreason: /)
  await screenshot(page, 'game-inspector-explain')

  await press('Freeze the camera')
  const versions = await page.evaluate(async () => {
    const before = sample.game().viewpoint.version
    for (const count of [1, 8]) await drive.frames(count, 0.2)
    return [before, sample.game().viewpoint.version]
  })
  expect(versions[1]).toBe(versions[0])
  expect((await page.evaluate(count, [[90, 255, 140]]))[0]).toBeGreaterThan(100)
  await screenshot(page, 'game-inspector-frozen')

  await press('Slow, flaky network')
  const regions = () => drive.settle().then(() => sample.query(sample.game(), [sample.Cell]).length)
  const few = await page.evaluate(regions)
  await page.getByRole('textbox', { name: 'Radius' }).fill('1000')
  expect(await page.evaluate(regions)).toBeGreaterThan(few)
  await page.click('#inspect')
  await page.waitForSelector('.inspector', { state: 'detached' })
  expect(await page.evaluate(() => sample.game().settings)).toMatchObject({
    radius: 700,
    frozen: false,
    flakyNetwork: false,
    pullBack: 1,
  })
  expect(errors).toEqual([])
})

testWithChromium('at its best it shows 30 km in 20 calls, and a frame of walking uploads little', async () => {
  const { page, errors, url } = await open({ viewport: { width: 320, height: 180 } })
  await page.addInitScript(() => {
    window.sent = { calls: 0, bytes: 0 }
    const gl = WebGL2RenderingContext.prototype
    for (const name of Object.getOwnPropertyNames(gl).filter((one) =>
      /^(draw(Arrays|Elements)|tex(Sub)?Image2D|buffer(Sub)?Data)/.test(one),
    )) {
      const original = gl[name]
      gl[name] = function (...args) {
        const data = args.find(ArrayBuffer.isView)
        if (name.startsWith('draw')) sent.calls++
        else
          sent.bytes += name === 'bufferSubData' && args[4] ? args[4] * data.BYTES_PER_ELEMENT : (data?.byteLength ?? 0)
        // Software would take seconds to draw what is only counted here.
        return name.startsWith('draw') ? undefined : original.apply(this, args)
      }
    }
  })
  await startGame(page, url, { radius: 1200, query: '&quality=1' })
  const { frames, far } = await page.evaluate(async () => {
    const [game, frames] = [sample.game(), []]
    await drive.until(() => !sample.streamStats(game).pending)
    game.intent.north = 1
    for (let frame = 0; frame < 300; frame++) {
      Object.assign(sent, { calls: 0, bytes: 0 })
      game.camera.zoom = 140 * 19 ** Math.sin(frame / 45)
      await drive.frames(1, 1 / 60)
      frames.push({ ...sent })
    }
    return {
      frames,
      far: sample.heightAt(game, { x: drive.hero().x, y: drive.hero().y + 30_000 }, 'drawn') + game.camera.far,
    }
  })
  expect(far).toBeGreaterThan(30_000)
  expect(Math.max(...frames.map(({ calls }) => calls))).toBeLessThanOrEqual(20)
  expect(frames.map(({ bytes }) => bytes).sort((a, b) => a - b)[150]).toBeLessThan(64_000)
  expect(errors).toEqual([])
})
