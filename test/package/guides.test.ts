// Each guide is followed as a reader would: from the tarball, with the code and the files that its page gives.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { afterAll, expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { countPixels, PATIENTLY, visit } from '../examples/pages.ts'
import { inRepository, launch, openPage, screenshot, serveFolder } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'
import { compile, createGame, FOR_VITE, pack, run, tool, wanted } from './games.ts'

const folder = mkdtempSync(join(tmpdir(), 'nearlands-guides-'))
afterAll(() => rmSync(folder, { recursive: true }))
const SETTINGS = { ...FOR_VITE, lib: ['ES2022', 'DOM', 'DOM.Iterable'], types: ['node'], skipLibCheck: true }
const PACKAGES =
  'pixi.js three @types/three @dimforge/rapier3d-compat level events ws @types/ws @types/node vite'.split(' ')
const COLYSEUS = ['@colyseus/core@0.16', '@colyseus/ws-transport@0.16', '@colyseus/schema@3', 'colyseus.js@0.16']

let installed
function install() {
  installed ??= pack(join(folder, 'packed')).then((tarball) =>
    createGame(
      join(folder, 'games'),
      [tarball, ...PACKAGES.map(wanted), ...COLYSEUS],
      ['test/fixtures/games/colyseus.ts'],
    ),
  )
  return installed
}

const blocksOf = (text, language) =>
  Array.from(text.matchAll(new RegExp(`\`\`\`${language}\\n([^]*?)\`\`\``, 'g')), ([, code]) => code)

/** Makes a guide's folder. `filesOf` gives its scripts by name, from the page's blocks of TypeScript. */
async function follow(guide, filesOf) {
  const [game, library] = [guide, 'node_modules/nearlands'].map((path) => join(folder, 'games', path))
  await install()
  const text = readFileSync(join(library, `docs/${guide}.md`), 'utf8')
  const files = filesOf(blocksOf(text, 'ts'))
  mkdirSync(game)
  cpSync(join(library, 'sample-game/public'), join(game, 'public'), { recursive: true })
  writeFileSync(join(game, 'index.html'), blocksOf(text, 'html')[0])
  for (const [name, code] of Object.entries(files)) writeFileSync(join(game, name), code)
  expect(
    compile(
      join(folder, 'games'),
      Object.keys(files).map((name) => join(guide, name)),
      SETTINGS,
    ),
  ).toEqual([])
  return game
}

/** Runs in the page. Software rendering is slow, so the game runs without drawing until it is looked at. */
function drawOnRequest() {
  let drawing = 0
  const gl = WebGL2RenderingContext.prototype
  for (const name of ['drawElements', 'drawElementsInstanced']) {
    const draw = gl[name]
    gl[name] = function (...args) {
      // What is drawn into a texture is kept, as an impostor's pictures are.
      if (drawing || this.getParameter(this.FRAMEBUFFER_BINDING)) draw.apply(this, args)
    }
  }
  window.drawFrames = async (on) => {
    drawing = on
    for (let frame = 0; frame < (on ? 2 : 20); frame++) await new Promise(requestAnimationFrame)
  }
}

async function play(guide, options) {
  const game = await follow(guide, (blocks) => ({ 'main.ts': blocks.join('\n') }))
  await run(game, tool('vite'), 'build', '--base', './')
  const site = await serveFolder(join(game, 'dist'))
  onTestFinished(site.close)
  const visited = await visit('about:blank', options)
  const { page } = visited
  await page.addInitScript(drawOnRequest)
  await page.goto(site.url)
  async function count(passes) {
    await page.evaluate('drawFrames(1)')
    const png = await screenshot(page, guide)
    await page.evaluate('drawFrames(0)')
    return countPixels(png, passes)
  }
  return { ...visited, count }
}

/** The keys and values of a store in IndexedDB, as text. */
const storedText = (page, location) =>
  page.evaluate(async (name) => {
    const resultOf = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)))
    const entries = (await resultOf(indexedDB.open(`level-js-${name}`))).transaction(name).objectStore(name)
    const all = await Promise.all([resultOf(entries.getAllKeys()), resultOf(entries.getAll())])
    return all
      .flat()
      .map((bytes) => new TextDecoder().decode(bytes))
      .join()
  }, location)

const isWall = (red, green, blue) => red === 112 && green === 128 && blue === 144
const isGreen = (red, green) => green > red + 20
const isSoil = (red, green, blue) => red > green + 15 && green > blue + 10 && red < 170
const isGold = (red, green, blue) => red === 255 && green === 215 && blue === 0
const isPlayer = (red, green) => red > 150 && red > green * 2

testWithChromium('in the 2D guide one walks, tills and takes a coin, and that outlasts a reload', async () => {
  const { page, errors, count } = await play('guide-2d')
  await expect.poll(() => count(isGreen), PATIENTLY).toBeGreaterThan(100_000)
  await expect.poll(() => count(isGold), PATIENTLY).toBeGreaterThan(200)
  expect(await count(isSoil)).toBeLessThan(300)
  const keys = ['Space', 'ArrowLeft', 'ArrowDown']
  for (const key of keys) await page.keyboard.down(key)
  await expect.poll(() => count(isSoil), PATIENTLY).toBeGreaterThan(25_000)
  for (const key of keys) await page.keyboard.up(key)
  await page.reload()
  await expect.poll(() => count(isSoil), PATIENTLY).toBeGreaterThan(10_000)
  expect([await storedText(page, 'farm'), errors]).toEqual([expect.stringContaining('coin of field:-1,0'), []])
})

testWithChromium('in the 3D guide the player lands on a road in a forest, and digs', async () => {
  const { page, errors, count } = await play('guide-3d', { viewport: { width: 320, height: 200 } })
  await expect.poll(() => count(isPlayer), PATIENTLY).toBeGreaterThan(100)
  await expect.poll(() => count((red, green) => red < 60 && green > red + 15), PATIENTLY).toBeGreaterThan(1000)
  await expect
    .poll(() => count((red, green, blue) => red > green && green > blue + 20), PATIENTLY)
    .toBeGreaterThan(1000)
  await page.keyboard.press('q')
  await expect.poll(() => storedText(page, 'hills'), PATIENTLY).toContain('["heights","landscape"')
  await page.reload()
  await expect.poll(() => count(isPlayer), PATIENTLY).toBeGreaterThan(100)
  expect(errors).toEqual([])
})

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await new Promise((resolve) => probe.close(resolve))
  return port
}

async function startServer(cwd, PORT) {
  const loader = inRepository('node_modules/tsx/dist/loader.mjs')
  const options = { cwd, env: { PATH: process.env.PATH, PORT }, stdio: ['ignore', 'pipe', 'inherit'] }
  const server = spawn(process.execPath, ['--import', loader, 'server.ts'], options)
  onTestFinished(() => server.kill('SIGKILL'))
  expect(`${await once(server.stdout, 'data')}`).toContain(`http://127.0.0.1:${PORT}/`)
  return server
}

testWithChromium(
  "in the multiplayer guide two pages see each other's tilling and walls, which still block after a kill, and bad clients are dropped",
  async () => {
    const game = await follow('guide-multiplayer', ([meadow, server, page, figures]) => ({
      'meadow.ts': meadow,
      'server.ts': server,
      'page.ts': page,
      'figures.ts': figures,
    }))
    const [port, browser] = [await freePort(), await launch()]
    onTestFinished(() => browser.close())
    const server = await startServer(game, port)
    const open = async () => {
      const opened = await openPage(browser, { viewport: { width: 640, height: 620 } })
      // Software rendering at full speed would leave the server no time.
      await opened.page.addInitScript(
        'requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 150)',
      )
      await opened.page.goto(`http://127.0.0.1:${port}/`)
      return { ...opened, count: async (passes) => countPixels(await opened.page.screenshot(), passes) }
    }
    const newsOf = ({ page }) => page.textContent('#news')
    const isHat = (red, green, blue) => Math.hypot(red - 218, green - 165, blue - 32) < 8
    const [ann, bob] = [await open(), await open()]
    // One hat has about 330 pixels.
    for (const { count } of [ann, bob]) await expect.poll(() => count(isHat), PATIENTLY).toBeGreaterThan(450)
    expect(await bob.page.evaluate('document.documentElement.scrollHeight <= innerHeight')).toBe(true)
    expect(await bob.count(isSoil)).toBeLessThan(400)
    await ann.page.fill('#name', '<b>Ann</b>')
    await ann.page.keyboard.press('Enter')
    await expect.poll(() => newsOf(bob), PATIENTLY).toBe('<b>Ann</b> has come.')
    await ann.page.check('#lag')
    await ann.page.keyboard.down('Space')
    await expect.poll(() => bob.count(isSoil), PATIENTLY).toBeGreaterThan(2000)
    // Bob or a pond may be in the way of a wall.
    const ways = ['ArrowLeft', 'ArrowUp', 'ArrowRight', 'ArrowDown']
    async function buildsWall() {
      await ann.page.keyboard.press('b')
      await setTimeout(600)
      ways.push(ways.shift())
      await ann.page.keyboard.press(ways[0])
      return bob.count(isWall)
    }
    await expect.poll(buildsWall, PATIENTLY).toBeGreaterThan(1200)
    await expect.poll(() => newsOf(bob), PATIENTLY).toBe('A goose has pecked <b>Ann</b>!')
    await screenshot(bob.page, 'guide-multiplayer')

    // A key that is down as the window loses its focus is never told to come up.
    await ann.page.evaluate(() => {
      const { send } = window.WebSocket.prototype
      window.WebSocket.prototype.send = function (bytes) {
        window.lastInput = new TextDecoder().decode(bytes)
        send.call(this, bytes)
      }
    })
    await expect.poll(() => ann.page.evaluate('window.lastInput'), PATIENTLY).toContain('"till":true')
    await ann.page.evaluate("dispatchEvent(new Event('blur'))")
    await expect.poll(() => ann.page.evaluate('window.lastInput'), PATIENTLY).toContain('"till":false')

    const misbehaviours = [
      [[new Uint8Array(2)]],
      [[Uint8Array.of(200)]],
      [['']],
      [[new Uint8Array(3000)]],
      [[], 'http://other.example'],
    ]
    for (const [messages, origin] of misbehaviours) {
      const socket = new WebSocket(`ws://127.0.0.1:${port}`, { origin }).on('error', () => {})
      socket.on('open', () => messages.map((message) => socket.send(message)))
      await new Promise((resolve) => socket.on('close', resolve))
    }
    expect([server.exitCode, ann.errors, bob.errors]).toEqual([null, [], []])

    await ann.page.close()
    // The store flushes once a second.
    await setTimeout(2500)
    server.kill('SIGKILL')
    await once(server, 'exit')
    await expect.poll(() => newsOf(bob), PATIENTLY).toMatch(/away/)
    await startServer(game, port)
    const late = await open()
    await expect.poll(() => late.count(isSoil), PATIENTLY).toBeGreaterThan(2000)
    await expect.poll(() => late.count(isWall), PATIENTLY).toBeGreaterThan(1200)
    const walker = readFileSync(inRepository('test/fixtures/games/walker.ts'), 'utf8')
    writeFileSync(join(game, 'walker.ts'), walker.replace('../../../examples/shared/', './'))
    // Half a wall and half a farmer.
    expect(await run(game, tool('tsx'), 'walker.ts', `${port}`)).toBe('38')
    // The page that stayed open has connected again by itself, and its camera is on its new figure.
    await expect.poll(() => bob.count(isHat), PATIENTLY).toBeGreaterThan(450)
    expect(bob.errors.filter((error) => !error.includes('WebSocket'))).toEqual([])
  },
)

test("a Colyseus room's clients see each other come and go", async () => {
  const printed = await run(await install(), tool('tsx'), 'colyseus.ts')
  expect(printed.split('\n').slice(-3)).toEqual(['a player comes at 5', 'a player comes at 5', 'a player goes'])
})
