// A game pays only for what it imports.
import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import * as main from '../../src/index.ts'
import { bundleOf, QUICK_START_EXPORTS, STREAMING_EXPORTS } from '../support/bundle.ts'
import { sourcesIn } from './sources.ts'

const TERRAIN = /(kernels\/terrain|features\/(landscape|patches))\/|api\/(patches|ground|landscape)|lod-morph/
const CLUSTERS = /(kernels|features)\/(clusters|scatter)\/|api\/(clusters|scatter)|cluster-cull/
const OTHER_ENTRIES = /src\/(kernels\/(formats|tiles)|worker|adapters\/\w+\/|testing|gpu|net|store)/

const sources = sourcesIn('src', 'components', 'systems')
const topLevelNames = (code) =>
  Array.from(code.matchAll(/^(?:export )?(?:async )?(?:function|class|const|let|var) (\w+)/gm), ([, name]) => name)

/** The names in an unminified bundle that only files at these paths declare. */
function namesFrom(paths, bundle) {
  const declared = (inside) =>
    new Set(sources.filter(({ path }) => paths.test(path) === inside).flatMap(({ text }) => topLevelNames(text)))
  const [theirs, others] = [declared(true), declared(false)]
  return topLevelNames(bundle).filter((name) => theirs.has(name) && !others.has(name))
}

/** In bytes, gzipped and without bitECS. Raising it must be a decision made here. */
const QUICK_START_LIMIT = 38_000

test("the README's quick start stays small, and brings nothing of what it does not call", async () => {
  expect(QUICK_START_EXPORTS).toContain('updateNearlands')
  expect(gzipSync(await bundleOf(QUICK_START_EXPORTS, true)).length).toBeLessThan(QUICK_START_LIMIT)
  const bundle = await bundleOf(QUICK_START_EXPORTS, false)
  const unused =
    /features\/saving|core\/(records|pages)|objects\/parts\/(destroyed|kept|records|grids|layers|pins|node-entities)|visibility\/viewers|spatial\/viewpoint/
  expect([TERRAIN, CLUSTERS, OTHER_ENTRIES, unused].flatMap((paths) => namesFrom(paths, bundle))).toEqual([])
})

test('all of streaming, with its components, brings no terrain or cluster code', async () => {
  const bundle = await bundleOf([...STREAMING_EXPORTS, 'updateNearlands', 'componentsOf'], false)
  expect(topLevelNames(bundle)).toContain('spawnDespawn')
  // A save passes whole through a game without those features, so saving reads and writes every sort of record.
  const checks = namesFrom(
    /kernels\/\w+\/records|terrain\/stamp-checks|tiles\/(saved-changes|planes|palette|changes)/,
    bundle,
  )
  expect(checks).not.toContain('createPlane')
  const names = [TERRAIN, CLUSTERS, OTHER_ENTRIES].flatMap((paths) => namesFrom(paths, bundle))
  expect(names.filter((name) => !checks.includes(name))).toEqual([])
})

test('the whole main entry brings both, but no reader, and nothing of any other entry', async () => {
  const bundle = await bundleOf(Object.keys(main), false)
  expect(namesFrom(TERRAIN, bundle)).toContain('Terrain')
  expect(namesFrom(CLUSTERS, bundle)).toContain('InstanceSet')
  // `tilesAt` and `forEachTile` need the geometry of cells, but no reader.
  expect(namesFrom(/src\/(kernels\/formats|worker|adapters\/\w+\/|testing|gpu|net|store)/, bundle)).toEqual([])
})

test('a landscape with plants brings no ground textures, colliders or network', async () => {
  const bundle = await bundleOf(
    ['attachNearlands', 'updateNearlands', 'addLandscape', 'addScatter', 'saveState'],
    false,
  )
  expect(topLevelNames(bundle)).toContain('showPlants')
  const unused = /features\/(ground-textures|colliders)|terrain\/texels|api\/plants|src\/net/
  expect(namesFrom(unused, bundle)).toEqual([])
})
