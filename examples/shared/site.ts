// Builds the page and serves it, so that one command starts all. A game would put its page on any static host.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { tmpdir } from 'node:os'
import { extname, join, relative } from 'node:path'
import { build } from 'vite'

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.svg': 'image/svg+xml' }

export async function servePage(): Promise<RequestListener> {
  const outDir = mkdtempSync(join(tmpdir(), 'meadow-'))
  await build({
    configFile: false,
    root: 'examples/shared',
    publicDir: '../../sample-game/public',
    logLevel: 'error',
    build: { outDir },
  })
  const paths = readdirSync(outDir, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  )
  const files = new Map(paths.map((path) => [`/${relative(outDir, path).replaceAll('\\', '/')}`, readFileSync(path)]))
  rmSync(outDir, { recursive: true })
  return ({ url = '' }, response) => {
    const path = url === '/' ? '/index.html' : url
    response
      .writeHead(files.has(path) ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'text/plain' })
      .end(files.get(path))
  }
}
