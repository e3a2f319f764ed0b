// A game pays only for what it imports.
import { expect, test } from 'vitest'
import * as main from '../../src/index.ts'
import { bundleOf, STREAMING_EXPORTS } from '../support/bundle.ts'
import { sourcesIn } from './sources.ts'

const TERRAIN = /src\/terrain\/|world\/(patches|ground)|lod-morph/
const CLUSTERS = /src\/clusters\/|world\/clusters|cluster-cull/
const OTHER_ENTRIES = /src\/(formats|worker|pixi|testing)/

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

test('the four streaming systems and their verbs bring no terrain or cluster code', async () => {
  const bundle = await bundleOf(STREAMING_EXPORTS, false)
  expect(topLevelNames(bundle)).toContain('spawnDespawn')
  expect([TERRAIN, CLUSTERS, OTHER_ENTRIES].flatMap((paths) => namesFrom(paths, bundle))).toEqual([])
})

test('the whole main entry brings both, but nothing of formats or any other entry', async () => {
  const bundle = await bundleOf(Object.keys(main), false)
  expect(namesFrom(TERRAIN, bundle)).toContain('Terrain')
  expect(namesFrom(CLUSTERS, bundle)).toContain('InstanceSet')
  expect(namesFrom(OTHER_ENTRIES, bundle)).toEqual([])
})
