import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { WebSocket } from 'ws'
import { countPixels, PATIENTLY } from '../examples/pages.ts'
import { inRepository, launch, openPage, screenshot } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address()
  await new Promise((resolve) => probe.close(resolve))
  return port
}

async function start(PORT, folder) {
  const env = { ...process.env, NODE_ENV: 'production', PORT, SAVE: join(folder, 'meadow.json') }
  const server = spawn(process.execPath, ['--import', 'tsx', 'examples/shared/server.ts'], {
    cwd: inRepository('.'),
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  onTestFinished(() => server.kill('SIGKILL'))
  expect(`${await once(server.stdout, 'data')}`).toContain(`http://127.0.0.1:${PORT}/`)
  return server
}

const isSoil = (red, green, blue) => red > green + 15 && green > blue + 10 && red < 170
const isOther = (red, green, blue) => blue > 200 && green < 60 && red > 120

const seesOtherAfterStep = ({ page, count }) =>
  page.keyboard.press('ArrowRight', { delay: 100 }).then(() => count(isOther))

testWithChromium(
  "two pages see each other's walking and tilling, which outlasts a restart, and bad clients are dropped",
  async () => {
    const [port, folder, browser] = [await freePort(), mkdtempSync(join(tmpdir(), 'nearlands-meadow-')), await launch()]
    onTestFinished(() => browser.close().then(() => rmSync(folder, { recursive: true })))
    const server = await start(port, folder)
    const open = async () => {
      const opened = await openPage(browser, { viewport: { width: 480, height: 300 } })
      await opened.page.goto(`http://127.0.0.1:${port}/`)
      return { ...opened, count: async (passes) => countPixels(await opened.page.screenshot(), passes) }
    }
    const [ann, bob] = [await open(), await open()]
    await expect.poll(() => ann.count((red, green) => green > red + 30), PATIENTLY).toBeGreaterThan(50_000)
    expect(await bob.count(isSoil)).toBeLessThan(200)
    for (const key of ['Space', 'ArrowRight']) await ann.page.keyboard.down(key)
    await ann.page.waitForTimeout(300)
    for (const key of ['Space', 'ArrowRight']) await ann.page.keyboard.up(key)
    await expect.poll(() => bob.count(isSoil), PATIENTLY).toBeGreaterThan(2000)
    await expect.poll(() => seesOtherAfterStep(bob), PATIENTLY).toBeGreaterThan(100)
    await screenshot(bob.page, 'shared')

    const misbehaviours = [
      [[new Uint8Array(2)]],
      [[Uint8Array.of(200)]],
      [['']],
      [new Array(200).fill(Uint8Array.of(1))],
      [[], 'http://other.example'],
    ]
    for (const [messages, origin] of misbehaviours) {
      const socket = new WebSocket(`ws://127.0.0.1:${port}`, { origin }).on('error', () => {})
      socket.on('open', () => messages.map((message) => socket.send(message)))
      await new Promise((resolve) => socket.on('close', resolve))
    }
    expect([server.exitCode, ann.errors, bob.errors]).toEqual([null, [], []])

    await ann.page.close()
    server.kill('SIGTERM')
    await once(server, 'exit')
    expect(readdirSync(folder)).toEqual(['meadow.json'])
    await start(port, folder)
    const late = await open()
    await expect.poll(() => late.count(isSoil), PATIENTLY).toBeGreaterThan(2000)
    // The page that stayed open has connected again by itself.
    await expect.poll(() => seesOtherAfterStep(late), PATIENTLY).toBeGreaterThan(100)
  },
)
