// Files that GDAL makes, what it reads from them, and a static host for them.
import { execFileSync } from 'node:child_process'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export function createWorkshop() {
  const folder = mkdtempSync(join(tmpdir(), 'nearlands-gdal-'))
  const run = (command: string, ...args: string[]) =>
    execFileSync(command, args, { cwd: folder, stdio: 'pipe', maxBuffer: 2 ** 28 }).toString()
  const prelude = 'from osgeo import gdal, osr\nimport numpy as np, json, itertools\ngdal.UseExceptions()\n'
  return {
    folder,
    run,
    // Debian's own, which has its bindings.
    python: (script: string) => run('/usr/bin/python3', '-c', prelude + script),
    bytesOf: (name: string) => new Uint8Array(readFileSync(join(folder, name))),
    remove: () => rmSync(folder, { recursive: true }),
  }
}

/** Serves a folder on loopback. `trouble` may answer a request itself, and then returns true. */
export async function host(folder: string, { ranges = true } = {}) {
  const files = new Map()
  const site = {
    requests: [] as string[],
    sent: 0,
    trouble: undefined as ((...exchange: unknown[]) => unknown) | undefined,
  }
  const server = createServer((request, response) => {
    const path = join(folder, `${request.url}`)
    site.requests.push(`${request.url} ${request.headers.range}`)
    if (site.trouble?.(request, response)) return
    if (!existsSync(path)) return void response.writeHead(404).end()
    const whole = files.get(path) ?? files.set(path, readFileSync(path)).get(path)
    const [, first, last] = (ranges && /(\d+)-(\d+)/.exec(`${request.headers.range}`)) || []
    const part = first ? whole.subarray(+first, +last + 1) : whole
    site.sent += part.length
    response.writeHead(first ? 206 : 200).end(part)
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  return Object.assign(site, {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    close: () => server.close().closeAllConnections(),
  })
}
