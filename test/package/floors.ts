// Which folder may import which. Each floor stands only on those listed before it.
import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import ts from 'typescript'
import { inRepository } from '../support/browser.ts'

const manifest = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'))
const PUBLIC = Object.keys(manifest.exports).map((entry) => posix.join('nearlands', entry))

const FLOORS = [
  { name: 'kernels', files: /^src\/(spatial|clusters|terrain)\//, packages: [] },
  { name: 'formats', files: /^src\/formats\//, packages: [...Object.keys(manifest.dependencies), 'geotiff'] },
  { name: 'components', files: /^components\//, packages: [] },
  { name: 'world', files: /^src\/world\//, packages: ['bitecs'] },
  { name: 'systems', files: /^systems\//, packages: ['bitecs'] },
  {
    name: 'entries',
    files: /^src\/([\w-]+\.\w+$|(pixi|worker|testing)\/)/,
    packages: [
      'bitecs',
      'pixi.js',
      '@pixi/core',
      '@pixi/display',
      '@pixi/graphics',
      '@pixi/layers',
      'node:worker_threads',
    ],
  },
]
const GAMES = /^(sample-game|examples)\//
const floorOf = (path) => FLOORS.findIndex(({ files }) => files.test(path))

function mayImport(path, specifier) {
  const target = /^[./]/.test(specifier) ? posix.join(posix.dirname(path), specifier) : undefined
  if (GAMES.test(path)) {
    if (target) return !specifier.startsWith('/') && target.startsWith(GAMES.exec(path)[0])
    return !/^nearlands(\/|$)/.test(specifier) || PUBLIC.includes(specifier)
  }
  if (!target) return FLOORS[floorOf(path)].packages.includes(specifier)
  return floorOf(target) >= 0 && floorOf(target) <= floorOf(path)
}

/** The imports of one file that its floor forbids: static, dynamic and of types alike. */
export function forbiddenImports(path, text) {
  if (!GAMES.test(path) && floorOf(path) < 0) return [`${path} is on no floor`]
  const specifiers = ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName)
  return specifiers
    .filter((specifier) => !mayImport(path, specifier))
    .map((specifier) => `${path} imports ${specifier}`)
}

export const isKernel = (path) => /^(kernels|formats)$/.test(FLOORS[floorOf(path)]?.name)

/** The names in these files that a worker lacks, such as `document`, found by compiling them with a worker's globals. */
export function domNames(paths) {
  const lib = ['lib.es2023.d.ts', 'lib.webworker.d.ts']
  const options = { lib, types: [], target: ts.ScriptTarget.ES2022, moduleResolution: ts.ModuleResolutionKind.Bundler }
  const program = ts.createProgram(paths, options)
  return paths
    .flatMap((path) => program.getSemanticDiagnostics(program.getSourceFile(path)))
    .flatMap(({ messageText }) => /^Cannot find name '(\w+)'/.exec(messageText)?.[1] ?? [])
}
