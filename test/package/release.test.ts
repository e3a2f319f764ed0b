// Programs keep working: the examples and the samples of the last release, with the changelog's steps, against the built package.
import { execSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, onTestFinished } from 'vitest'
import { FORMATS, QUICK_START, TERRAIN } from '../examples/outputs.ts'
import { inRepository, launch, openPage, serveFolder } from '../support/browser.ts'
import { RELEASE, testWithRelease, testWithReleaseAndChromium } from '../support/needs.ts'
import { compile, FOR_VITE, run, tool } from './games.ts'

/** The steps of CHANGELOG.md that these programs need: a file, and what is replaced in it. */
const UPGRADE = [
  ['sample-game/systems/index.ts', 'import {\n', 'import {\n  plantScatters,\n  streamGroundTextures,\n'],
  [
    'sample-game/systems/index.ts',
    '  clusterCull,\n  lodMorph,\n',
    '  plantScatters,\n  clusterCull,\n  lodMorph,\n  streamGroundTextures,\n',
  ],
]

let folder
afterAll(() => folder && rmSync(folder, { recursive: true }))

function checkOut() {
  if (folder) return
  folder = mkdtempSync(join(tmpdir(), 'nearlands-release-'))
  const archive = execSync(`git archive ${RELEASE} examples sample-game`, {
    cwd: inRepository('.'),
    maxBuffer: 2 ** 26,
  })
  execSync('tar -x', { cwd: folder, input: archive })
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }')
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(inRepository('.'), join(folder, 'node_modules/nearlands'))
  for (const name of readdirSync(inRepository('node_modules')).filter((one) => !one.startsWith('.')))
    symlinkSync(inRepository(`node_modules/${name}`), join(folder, 'node_modules', name))
  for (const [path, before, after] of UPGRADE) {
    const text = readFileSync(join(folder, path), 'utf8')
    expect(text).toContain(before)
    writeFileSync(join(folder, path), text.replace(before, after))
  }
}

testWithRelease(`the examples and samples of ${RELEASE} compile, and the examples print what they did`, async () => {
  checkOut()
  const files = ['examples', 'sample-game'].flatMap((top) =>
    readdirSync(join(folder, top), { recursive: true }).map((path) => join(top, path)),
  )
  const settings = {
    ...FOR_VITE,
    lib: ['ES2023', 'DOM', 'DOM.Iterable'],
    types: ['node', 'vite/client'],
    typeRoots: undefined,
    skipLibCheck: true,
  }
  expect(
    compile(
      folder,
      files.filter((path) => path.endsWith('.ts')),
      settings,
    ),
  ).toEqual([])
  const linesOf = async (name) => (await run(folder, tool('tsx'), `examples/${name}.ts`)).split('\n')
  expect(await linesOf('quick-start')).toEqual(QUICK_START)
  expect(await linesOf('terrain')).toEqual(TERRAIN)
  expect(await linesOf('formats')).toEqual(FORMATS)
  expect(await linesOf('regions')).toContain('arrived with 36 of 36 spawned')
  for (const name of ['culling', 'forest', 'saving', 'server']) expect((await linesOf(name)).length).toBeGreaterThan(2)
})

testWithReleaseAndChromium(`the sample game of ${RELEASE} starts, and streams its land`, async () => {
  checkOut()
  await run(folder, tool('vite'), 'build', 'sample-game', '--base', './', '--outDir', '../site')
  const [site, browser] = [await serveFolder(join(folder, 'site')), await launch()]
  onTestFinished(() => browser.close().then(site.close))
  const { page, errors } = await openPage(browser)
  await page.goto(`${site.url}?quality=0&manual`)
  await page.waitForFunction(() => window.sample?.game())
  await page.evaluate(() => window.sample.settled())
  await page.waitForFunction(() => window.sample.step(0.05, false) ?? !window.sample.game().journey, null, {
    polling: 10,
  })
  await page.evaluate(() => window.sample.step(0.05))
  expect(await page.evaluate(() => window.sample.streamStats(window.sample.game()).spawned)).toBeGreaterThan(20)
  expect(errors).toEqual([])
})
