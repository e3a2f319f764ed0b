// A built site on a local server, and Chromium to look at it.
import { createReadStream, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { delimiter, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'
import { build, type UserConfig } from 'vite'

export const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url))

/** Not the server's root, so that any address that is not relative fails. */
const BASE = '/any/base/path/'
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
}

/** Serves a folder on a free local port. */
export async function serveFolder(folder: string) {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? '', 'http://localhost').pathname.replace(/\/$/, '/index.html')
    const file = join(folder, path.slice(BASE.length))
    if (!path.startsWith(BASE) || !existsSync(file) || !statSync(file).isFile()) return response.writeHead(404).end()
    response.writeHead(200, { 'content-type': TYPES[extname(file)] ?? 'application/octet-stream' })
    createReadStream(file).pipe(response)
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const close = () => {
    server.closeAllConnections()
    server.close()
  }
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${BASE}`, close }
}

/** Builds pages with the project's Vite settings, and serves them. `pages` are paths under `root`. */
export async function serveBuilt(root: string, pages: string[], config: UserConfig = {}) {
  const outDir = mkdtempSync(join(tmpdir(), 'nearlands-site-'))
  const input = pages.map((page) => join(inRepository(root), page))
  const onlyThesePages = {
    name: 'only-these-pages',
    config: (config: UserConfig) => void Object.assign(config.build?.rolldownOptions ?? {}, { input }),
  }
  await build({
    configFile: inRepository('vite.config.ts'),
    root: inRepository(root),
    logLevel: 'error',
    ...config,
    plugins: [onlyThesePages, config.plugins],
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

const browsers = ['chromium', 'chromium-browser', 'google-chrome']
const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => browsers.map((name) => join(folder, name)))
export const chromiumPath = [process.env.CHROMIUM, ...onPath].find((path) => path && existsSync(path))

const IN_SOFTWARE = ['--enable-unsafe-swiftshader', '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader']

export const launch = () => chromium.launch({ executablePath: chromiumPath, args: IN_SOFTWARE })
