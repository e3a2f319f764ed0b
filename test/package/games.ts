// Games in empty folders outside the checkout, which get the package from npm as any other would.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { promisify } from 'node:util'
import ts from 'typescript'
import { inRepository } from '../support/browser.ts'

// `npm test` and vitest set these, and a game's own shell would not.
const OURS = /^(NODE_ENV|NODE_PATH|VITEST.*|npm_(package|lifecycle)_.*|npm_config_local_prefix)$/
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OURS.test(name)))

/** Runs a command, and returns what it printed. A failure holds that too. */
export async function run(cwd, command, ...args) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env, timeout: 280_000 })).stdout.trimEnd()
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`)
  }
}

export const { devDependencies } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'))
export const wanted = (name) => `${name}@${devDependencies[name]}`
export const tool = (name) => inRepository(`node_modules/.bin/${name}`)

/** Packing and installing from git both build, so they work on a copy, and leave the checkout's dist alone. */
export function copySources(folder) {
  const files = '.gitignore .npmrc CHANGELOG.md LICENSE README.md package.json package-lock.json tsconfig.json'
  for (const path of [
    ...files.split(' '),
    'tsconfig.build.json',
    'src',
    'components',
    'systems',
    'scripts',
    'docs',
    'sample-game/public',
  ]) {
    if (existsSync(inRepository(path))) cpSync(inRepository(path), join(folder, path), { recursive: true })
  }
  return folder
}

export async function pack(folder) {
  symlinkSync(inRepository('node_modules'), join(copySources(folder), 'node_modules'), 'junction')
  return join(folder, (await run(folder, 'npm', 'pack', '--silent')).split('\n').at(-1))
}

/** Installs packages in a new folder, and copies files of this repository into it. */
export async function createGame(folder, packages, files) {
  mkdirSync(folder)
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, type: 'module' }))
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages)
  for (const path of files) cpSync(inRepository(path), join(folder, basename(path)), { recursive: true })
  return folder
}

export const FOR_NODE = { module: 'nodenext', lib: ['ES2022'], types: ['node'] }
export const FOR_VITE = {
  module: 'esnext',
  moduleResolution: 'bundler',
  lib: ['ES2022', 'DOM'],
  types: [],
  noEmit: true,
}

function anysIn(node) {
  const own = node.kind === ts.SyntaxKind.AnyKeyword ? [`${node.getSourceFile().fileName}: any`] : []
  return [...own, ...node.getChildren().flatMap(anysIn)]
}

/** Compiles a game. Returns the errors in its own files and in our declarations, and each `any` in those. */
export function compile(folder, files, settings) {
  const json = { target: 'ES2022', strict: true, skipLibCheck: false, typeRoots: ['node_modules/@types'], ...settings }
  const { options, errors } = ts.convertCompilerOptionsFromJson(json, folder)
  const program = ts.createProgram({ rootNames: files.map((file) => join(folder, file)), options })
  const ours = program.getSourceFiles().filter(({ fileName }) => !/node_modules\/(?!nearlands\/)/.test(fileName))
  const found = ours.flatMap((file) => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ])
  program.emit()
  const describe = ({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, ' ')}`
  return [...[...errors, ...program.getOptionsDiagnostics(), ...found].map(describe), ...ours.flatMap(anysIn)]
}
