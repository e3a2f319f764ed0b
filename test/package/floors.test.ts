import { expect, test } from 'vitest'
import { inRepository } from '../support/browser.ts'
import { domNames, forbiddenImports, isKernel } from './floors.ts'
import { sourcesIn } from './sources.ts'

const sources = sourcesIn('src', 'components', 'systems', 'sample-game', 'examples')

test('every file imports only what its floor may', () => {
  expect(sources.length).toBeGreaterThan(100)
  expect(sources.flatMap(({ path, text }) => forbiddenImports(path, text))).toEqual([])
})

test.each([
  ['src/spatial/a.ts', "import { query } from 'bitecs'"],
  ['src/terrain/a.ts', "import type { WorldState } from '../world/state.js'"],
  ['src/formats/a.ts', "const pixi = await import('pixi.js')"],
  ['components/a.ts', "export * from '../systems/index.js'"],
  ['src/world/a.ts', "import { lodMorph } from '../../systems/lod-morph.js'"],
  ['systems/a.ts', "import { Container } from 'pixi.js'"],
  ['src/pixi-layers.ts', "import { Container } from 'pixi7'"],
  ['src/index.ts', "import '../sample-game/main.js'"],
  ['src/elsewhere/a.ts', ''],
  ['sample-game/a.ts', "import { Terrain } from '../src/index.js'"],
  ['examples/a.ts', "import { stateOf } from 'nearlands/world/state'"],
])('the check refuses %s with: %s', (path, text) => {
  expect(forbiddenImports(path, text)).toHaveLength(1)
})

test('the kernels use nothing of the DOM', () => {
  expect(domNames([inRepository('examples/pixi.ts')])).toEqual(expect.arrayContaining(['window', 'document']))
  const kernels = sources.map(({ path }) => path).filter(isKernel)
  expect(domNames(kernels.map(inRepository))).toEqual([])
})
