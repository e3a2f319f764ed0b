// A built site on a local server, and Chromium to look at it.
import { createReadStream, existsSync, mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'
import { build } from 'vite'
import { chromiumPath } from './needs.ts'

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url))

/** Not the server's root, so that any address that is not relative fails. */
const BASE = '/any/base/path/'
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' }

/** Serves a folder on a free local port. */
export async function serveFolder(folder) {
  const server = createServer((request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname.replace(/\/$/, '/index.html')
    const file = join(folder, path.slice(BASE.length))
    if (!path.startsWith(BASE) || !existsSync(file) || !statSync(file).isFile()) return response.writeHead(404).end()
    response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
    createReadStream(file).pipe(response)
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  const close = () => {
    server.closeAllConnections()
    server.close()
  }
  return { url: `http://127.0.0.1:${server.address().port}${BASE}`, close }
}

/** Builds pages with the project's Vite settings, and serves them. `pages` are paths under `root`. */
export async function serveBuilt(root, pages) {
  const outDir = mkdtempSync(join(tmpdir(), 'nearlands-site-'))
  const input = pages.map((page) => join(inRepository(root), page))
  const onlyThesePages = {
    name: 'only-these-pages',
    config: (config) => void Object.assign(config.build.rolldownOptions, { input }),
  }
  await build({
    configFile: inRepository('vite.config.ts'),
    root: inRepository(root),
    logLevel: 'error',
    plugins: [onlyThesePages],
    build: { outDir },
  })
  const { url, close } = await serveFolder(outDir)
  return {
    url,
    close() {
      close()
      rmSync(outDir, { recursive: true })
    },
  }
}

export const launch = () => chromium.launch({ executablePath: chromiumPath, args: ['--enable-unsafe-swiftshader'] })

/** Runs in the page: counts the WebGL buffers and textures that exist, in `window.gpu`. */
function countGpuObjects() {
  window.gpu = { Buffer: 0, Texture: 0 }
  const gl = WebGL2RenderingContext.prototype
  for (const type of ['Buffer', 'Texture']) {
    for (const [verb, change] of Object.entries({ create: 1, delete: -1 })) {
      const original = gl[verb + type]
      gl[verb + type] = function (...args) {
        window.gpu[type] += change
        return original.apply(this, args)
      }
    }
  }
}

/** A new page with a storage of its own. `errors` collects console errors and uncaught ones. */
export async function openPage(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 640, height: 400 }, ...options })
  const page = await context.newPage()
  const errors = []
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  page.on('pageerror', (error) => errors.push(String(error)))
  page.setDefaultTimeout(90_000)
  await page.addInitScript(countGpuObjects)
  return { page, errors }
}

/** Leaves a picture in screenshots/, to be looked at. */
export function screenshot(page, name) {
  mkdirSync(inRepository('screenshots'), { recursive: true })
  return page.screenshot({ path: inRepository(`screenshots/${name}.png`) })
}
