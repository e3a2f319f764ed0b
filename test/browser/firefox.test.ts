// The samples start and draw in Firefox. Its release builds take no driver, so each page reports on itself.
import { spawn } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { serveBuilt } from '../support/browser.ts'
import { testWithFirefox } from '../support/needs.ts'

const PREFERENCES = {
  'webgl.force-enabled': true,
  'browser.dom.window.dump.enabled': true,
  'browser.aboutwelcome.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'termsofuse.bypassNotification': true,
}

/** Runs in the page. Once the canvas is full of colours, or something fails, it says so and opens the next address. */
function report() {
  const errors = []
  console.error = (...parts) => errors.push(parts.join(' '))
  addEventListener('error', ({ message }) => errors.push(message))
  addEventListener('unhandledrejection', ({ reason }) => errors.push(`${reason}`))
  const { getContext } = HTMLCanvasElement.prototype
  HTMLCanvasElement.prototype.getContext = function (type, options) {
    return getContext.call(this, type, { ...options, preserveDrawingBuffer: true })
  }
  const copy = new OffscreenCanvas(64, 64).getContext('2d')
  const timer = setInterval(() => {
    const canvas = document.querySelector('canvas')
    if (canvas) copy.drawImage(canvas, 0, 0, 64, 64)
    const pixels = new Uint32Array(copy.getImageData(0, 0, 64, 64).data.buffer)
    const greens = new Set(pixels.filter((pixel) => ((pixel >> 8) & 255) > Math.max(pixel & 255, (pixel >> 16) & 255)))
    const waits = document.querySelector('#curtain:not([hidden]), p#status:not([hidden])')
    if (errors.length === 0 && (greens.size < 50 || waits)) return
    clearInterval(timer)
    dump(`REPORT ${JSON.stringify(errors)}\n`)
    const [next, ...rest] = location.hash.slice(1).split(',')
    location.href = next ? `${next}#${rest}` : 'about:blank'
  }, 300)
}

testWithFirefox("the game, the village on both Pixis and the README's 3D game draw in Firefox", async () => {
  const plugins = [{ name: 'report', transformIndexHtml: () => [{ tag: 'script', children: `(${report})()` }] }]
  const samples = await serveBuilt('sample-game', ['index.html', 'village/index.html'], { plugins })
  const three = await serveBuilt('examples/three', ['small.html'], { plugins })
  const [first, ...rest] = [
    ...['?quality=0', 'village/', 'village/?pixi=8'].map((page) => samples.url + page),
    `${three.url}small.html`,
  ]
  const profile = mkdtempSync(join(tmpdir(), 'nearlands-firefox-'))
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${value});`)
  writeFileSync(join(profile, 'user.js'), lines.join('\n'))
  // Headless, it has no WebGL.
  const command = ['-a', '-s', '-screen 0 500x400x24', 'firefox-esr', '--profile', profile, `${first}#${rest}`]
  const firefox = spawn('xvfb-run', command, { detached: true, stdio: ['ignore', 'pipe', 'ignore'] })
  onTestFinished(() => {
    process.kill(-firefox.pid)
    for (const site of [samples, three]) site.close()
    rmSync(profile, { recursive: true, maxRetries: 20 })
  })
  let printed = ''
  firefox.stdout.on('data', (text) => (printed += text))
  const reports = () => printed.match(/(?<=REPORT ).*/g) ?? []
  await expect.poll(() => reports().length, { timeout: 200_000 }).toBe(4)
  expect(reports()).toEqual(new Array(4).fill('[]'))
})
