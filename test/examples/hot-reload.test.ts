import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createServer } from 'vite'
import { expect, onTestFinished } from 'vitest'
import { inRepository } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'
import { visit } from './pages.ts'

testWithChromium(
  "under Vite's dev server, an edited kind takes over without a reload and keeps its state",
  async () => {
    const root = mkdtempSync(join(tmpdir(), 'nearlands-hot-'))
    cpSync(inRepository('examples/hot-reload'), root, { recursive: true })
    const alias = {
      nearlands: inRepository('src/index.ts'),
      bitecs: inRepository('node_modules/bitecs/dist/core/index.min.mjs'),
    }
    const settings = { host: '127.0.0.1', port: 0, fs: { allow: [root, inRepository('.')] } }
    const server = await createServer({
      root,
      configFile: false,
      logLevel: 'error',
      resolve: { alias },
      optimizeDeps: { noDiscovery: true },
      server: settings,
    })
    onTestFinished(() => server.close().then(() => rmSync(root, { recursive: true })))
    const { page, errors } = await visit((await server.listen()).resolvedUrls.local[0])
    await page.click('text=Rung 0 times')
    await page.click('text=Rung 1 times')
    const file = join(root, 'bell.ts')
    writeFileSync(file, readFileSync(file, 'utf8').replace('Rung', 'Struck'))
    await page.waitForSelector('text=Struck 2 times')
    expect([await page.locator('button').count(), errors]).toEqual([1, []])
  },
)
