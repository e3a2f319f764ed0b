import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { FORMATS, QUICK_START, TERRAIN, WORKER_JOBS } from '../examples/outputs.ts'
import { bushesAndPlayer, countPixels, PATIENTLY, visit } from '../examples/pages.ts'
import { inRepository, serveFolder } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'
import {
  compile,
  copySources,
  createGame,
  devDependencies,
  FOR_NODE,
  FOR_VITE,
  pack,
  run,
  tool,
  wanted,
} from './games.ts'

vi.setConfig({ testTimeout: 300_000 })

const WITHOUT_GEOTIFF = ['3 × 3', expect.stringMatching(/map\.tif.*npm install geotiff/)]
const SHARED = ['examples/terrain.ts', 'test/fixtures/games/without-geotiff.ts', 'test/fixtures/games/types.ts']

let folder
let tarball
beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), 'nearlands-install-'))
  tarball = await pack(join(folder, 'packed'))
})
afterAll(() => rmSync(folder, { recursive: true }))

test('the tarball holds the build, the docs and their map only, and passes publint and attw', async () => {
  const files = (await run(folder, 'tar', '-tzf', tarball)).split('\n')
  expect(files).toContain('package/dist/src/worker/worker-thread.js')
  const expected =
    /^package\/(dist\/.*\.(js|d\.ts)|docs\/.*\.(md|jpg)|sample-game\/public\/village\/.*|package\.json|README\.md|CHANGELOG\.md|LICENSE)$/
  expect(files.filter((file) => !expected.test(file))).toEqual([])
  // Each of them exits with an error if it finds a problem.
  expect(await run(folder, tool('publint'), 'run', tarball, '--strict')).toContain('All good')
  expect(await run(folder, tool('attw'), tarball, '--profile', 'esm-only')).toMatch(/bundler: 🟢/)
})

async function playInNode(name, source) {
  const files = [...SHARED, 'examples/quick-start.ts', 'examples/formats.ts', 'examples/maps']
  const game = await createGame(join(folder, name), [source, wanted('@types/node')], files)
  expect(['pixi.js', '@pixi', 'geotiff'].filter((name) => existsSync(join(game, 'node_modules', name)))).toEqual([])
  const scripts = ['quick-start.ts', 'terrain.ts', 'formats.ts', 'without-geotiff.ts', 'types.ts']
  expect(compile(game, scripts, FOR_NODE)).toEqual([])
  const linesOf = async (script) => (await run(game, process.execPath, script)).split('\n')
  expect(await linesOf('quick-start.js')).toEqual(QUICK_START)
  expect(await linesOf('terrain.js')).toEqual(TERRAIN)
  expect(await linesOf('formats.js')).toEqual(FORMATS)
  expect(await linesOf('without-geotiff.js')).toEqual(WITHOUT_GEOTIFF)
}

test('from the tarball, a Node game streams, builds in a worker and reads files', () => playInNode('node', tarball))

test('from a git URL, it does the same', async () => {
  const repository = copySources(join(folder, 'repository'))
  const git = (...args) => run(repository, 'git', '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args)
  await git('init')
  await git('add', '.')
  await git('commit', '--no-gpg-sign', '-m', 'Copy the sources')
  await playInNode('from-git', `git+${pathToFileURL(repository)}`)
})

const ADAPTERS = {
  'Pixi 8': { script: 'examples/pixi.ts', packages: [wanted('pixi.js')] },
  'the oldest Pixi 8': { script: 'examples/pixi.ts', packages: ['pixi.js@8.8.0'] },
  'the oldest Pixi 7': {
    script: 'test/fixtures/games/pixi7.ts',
    packages: ['pixi.js', '@pixi/display', '@pixi/graphics', '@pixi/canvas-renderer']
      .map((name) => `${name}@7.4.0`)
      .concat('@pixi/layers@2.1.0'),
  },
  'Pixi 7': {
    script: 'test/fixtures/games/pixi7.ts',
    packages: [devDependencies.pixi7.replace('npm:', ''), wanted('@pixi/layers')],
  },
}

for (const [name, { script, packages }] of Object.entries(ADAPTERS)) {
  // The guides and the adapters' own tests run on the newest.
  testWithChromium(
    `from the tarball, a Vite game with no settings draws with ${name} and runs both workers`,
    async () => {
      const files = [...SHARED, script, 'examples/worker-jobs']
      const game = await createGame(join(folder, name.replaceAll(' ', '-')), [tarball, ...packages], files)
      const scripts = [script.split('/').at(-1), 'terrain.ts', 'without-geotiff.ts', 'worker-jobs/main.ts']
      expect(compile(game, [...scripts, 'types.ts'], FOR_VITE)).toEqual([])
      const tags = scripts.map((path) => `<script type="module" src="./${path}"></script>`)
      writeFileSync(join(game, 'index.html'), `<!doctype html><link rel="icon" href="data:,">${tags.join('')}`)
      await run(game, tool('vite'), 'build', '--base', './')

      const site = await serveFolder(join(game, 'dist'))
      onTestFinished(site.close)
      const { page, errors, logs } = await visit(site.url)
      const printed = expect.arrayContaining([...TERRAIN, ...WITHOUT_GEOTIFF, ...WORKER_JOBS])
      await expect.poll(() => (errors.length > 0 ? errors : logs), PATIENTLY).toEqual(printed)
      await expect
        .poll(async () => Math.min(...Object.values(await bushesAndPlayer(page))), PATIENTLY)
        .toBeGreaterThan(200)
      expect(errors).toEqual([])
    },
  )
}

test('it installs beside geotiff 2, and says which version it needs; webpack builds it without geotiff', async () => {
  const game = await createGame(join(folder, 'webpack'), [tarball, 'webpack@5', 'geotiff@2'], [])
  const reading = `import { readHeightmap } from 'nearlands/formats'
    const tiff = Uint8Array.of(73, 73, 42, 0, 8, 0, 0, 0, ...new Array(9).fill(0))
    readHeightmap(tiff).catch((error) => console.log(error.message))`
  writeFileSync(join(game, 'game.js'), reading)
  expect(await run(game, 'node', 'game.js')).toMatch(/npm install geotiff@3/)
  rmSync(join(game, 'node_modules/geotiff'), { recursive: true })
  const settings = "{ mode: 'development', entry: './game.js', output: { filename: 'game.cjs', publicPath: '' } }"
  expect(
    await run(
      game,
      'node',
      '-e',
      `require('webpack')(${settings}, (_, stats) => console.log(stats.toString('errors-only')))`,
    ),
  ).toBe('')
  // It is built for a page, whose `self` the loader of the decoders' chunks needs.
  expect(await run(game, 'node', '-e', "globalThis.self = globalThis; require('./dist/game.cjs')")).toMatch(
    /Run npm install geotiff\b/,
  )
})

testWithChromium("from the tarball, the README's game draws with the oldest three.js", async () => {
  const game = await createGame(join(folder, 'three'), [tarball, 'three@0.177.0'], ['examples/three/small.ts'])
  writeFileSync(join(game, 'index.html'), readFileSync(inRepository('examples/three/small.html')))
  await run(game, tool('vite'), 'build', '--base', './')
  const site = await serveFolder(join(game, 'dist'))
  onTestFinished(site.close)
  const { page, errors } = await visit(site.url, { viewport: { width: 320, height: 200 } })
  const needles = async () => countPixels(await page.screenshot(), (red, green) => red < 60 && green > red + 15)
  await expect.poll(needles, PATIENTLY).toBeGreaterThan(500)
  expect(errors).toEqual([])
})
