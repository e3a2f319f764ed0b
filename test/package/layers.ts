// Which folder may import which. Each layer stands only on those listed before it.

import { readFileSync } from 'node:fs'
import { posix } from 'node:path'
import ts from 'typescript'
import { inRepository } from '../support/browser.ts'

const manifest = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'))
const PUBLIC = Object.keys(manifest.exports).map((entry) => posix.join('nearlands', entry))

const ECS = ['bitecs']
const RENDERERS = ['pixi.js', '@pixi/core', '@pixi/display', '@pixi/graphics', '@pixi/layers', '@pixi/sprite', 'three']
/** Adapters stand on the public API. They have only these of the insides: two calls, the argument checks and rectangles. */
const PUBLIC_ONLY =
  /^src\/(adapters\/|testing\/|(gpu|formats)\.js|api\/(index|colliders|default-kinds)\.js|util\/(checks|error)\.js|kernels\/spatial\/rectangle\.js)/

/** `never` names the features before it that it must do without, so that a game can have it alone. */
const feature = (name, never) => ({
  files: new RegExp(`^src/features/${name}/`),
  packages: ECS,
  never: never && new RegExp(`^src/features/(${never})/`),
})

const LAYERS = [
  { name: 'kernels', files: /^src\/util\//, packages: [] },
  ...['spatial', 'interest', 'clusters', 'terrain', 'walking', 'tiles'].map((kernel) => ({
    name: 'kernels',
    files: new RegExp(`^src/kernels/${kernel}/`),
    packages: [],
  })),
  {
    name: 'kernels',
    files: /^src\/(kernels\/formats\/|formats\.[jt]s$)/,
    packages: [...Object.keys(manifest.dependencies), 'geotiff'],
  },
  { files: /^components\//, packages: ECS },
  { files: /^src\/core\//, packages: ECS },
  feature('visibility'),
  feature('detectors'),
  feature('loading'),
  feature('objects'),
  feature('clusters', 'objects'),
  feature('patches', 'objects|clusters'),
  feature('landscape', 'objects|clusters'),
  feature('stamps', 'objects|clusters'),
  feature('ground-textures', 'objects|clusters|stamps'),
  feature('scatter', 'objects|stamps|ground-textures'),
  feature('props', 'scatter|stamps|ground-textures'),
  feature('colliders', 'stamps|ground-textures'),
  feature('tile-maps', 'clusters|patches|landscape|scatter'),
  feature('agents', 'clusters|patches|landscape|scatter|props'),
  feature('walk-grids', 'tile-maps|stamps|ground-textures'),
  feature('saving'),
  { files: /^systems\//, packages: ECS },
  { files: /^src\/(api\/|agents\.[jt]s$)/, packages: ECS },
  { files: /^src\/worker\//, packages: ['node:worker_threads'] },
  { files: /^src\/net(\/|\.[jt]s$)/, packages: ECS },
  { files: /^src\/store(\/|\.[jt]s$)/, packages: ECS },
  { files: /^src\/gpu(\/|\.[jt]s$)/, packages: ECS },
  { files: /^src\/(adapters|testing)\//, packages: [...ECS, ...RENDERERS], only: PUBLIC_ONLY },
  {
    files: /^src\/[\w-]+\.\w+$/,
    packages: [...ECS, ...RENDERERS],
    only: /^src\/(adapters|api\/index|formats|kernels\/(formats|tiles)|worker|testing)/,
  },
]
const GAMES = /^(sample-game|examples)\//
const layerOf = (path) => LAYERS.findIndex(({ files }) => files.test(path))
const targetOf = (path, specifier) => (/^[./]/.test(specifier) ? posix.join(posix.dirname(path), specifier) : undefined)
const specifiersIn = (text) => ts.preProcessFile(text).importedFiles.map(({ fileName }) => fileName)

function mayImport(path, specifier) {
  const target = targetOf(path, specifier)
  if (GAMES.test(path)) {
    if (target) return !specifier.startsWith('/') && target.startsWith(GAMES.exec(path)[0])
    return !/^nearlands(\/|$)/.test(specifier) || PUBLIC.includes(specifier)
  }
  const { packages, never, only } = LAYERS[layerOf(path)]
  if (!target) return packages.some((name) => `${specifier}/`.startsWith(`${name}/`))
  return (
    layerOf(target) >= 0 && layerOf(target) <= layerOf(path) && !never?.test(target) && (only?.test(target) ?? true)
  )
}

/** The circles of imports among some files, imports of types included. */
export function circlesIn(sources) {
  const texts = new Map(sources.map(({ path, text }) => [path, text]))
  const [done, circles] = [new Set(), []]
  const visit = (path, trail) => {
    if (trail.includes(path)) circles.push([...trail.slice(trail.indexOf(path)), path].join(' → '))
    else if (texts.has(path) && !done.has(path)) {
      for (const specifier of specifiersIn(texts.get(path)))
        visit(targetOf(path, specifier)?.replace(/\.js$/, '.ts'), [...trail, path])
      done.add(path)
    }
  }
  for (const path of texts.keys()) visit(path, [])
  return circles
}

/** The imports of one file that its layer forbids: static, dynamic and of types alike. */
export function forbiddenImports(path, text) {
  if (!GAMES.test(path) && layerOf(path) < 0) return [`${path} is in no layer`]
  return specifiersIn(text)
    .filter((specifier) => !mayImport(path, specifier))
    .map((specifier) => `${path} imports ${specifier}`)
}

export const isKernel = (path) => LAYERS[layerOf(path)]?.name === 'kernels'

/** The names in these files that a worker lacks, such as `document`, found by compiling them with a worker's globals. */
export function domNames(paths) {
  const lib = ['lib.es2023.d.ts', 'lib.webworker.d.ts']
  const options = { lib, types: [], target: ts.ScriptTarget.ES2022, moduleResolution: ts.ModuleResolutionKind.Bundler }
  const program = ts.createProgram(paths, options)
  return paths
    .flatMap((path) => program.getSemanticDiagnostics(program.getSourceFile(path)))
    .flatMap(({ messageText }) => /^Cannot find name '(\w+)'/.exec(messageText)?.[1] ?? [])
}
