// Runs each suite in a process of its own, so that none warms or pollutes the compiler for another, and prints a table for each.
import { execFileSync } from 'node:child_process'
import { cpus } from 'node:os'
import type { Row } from './measure.js'

const SUITES = [
  'tree',
  'streaming',
  'server',
  'budget',
  'footprint',
  'culling',
  'clusters',
  'plants',
  'forest',
  'props',
  'terrain',
  'landscape',
  'dormant',
  'walking',
  'agents',
  'net',
  'changes',
  'formats',
  'frame',
]
/** Run only when named. */
const LONG = ['hosted', 'drawing', 'tiles']
const [, script, ...names] = process.argv

function lineOf({ work, peer = '', ours, theirs = '', value, unit, atLeast, atMost }: Row): string[] {
  const target = atLeast !== undefined ? `≥ ${atLeast}${unit}` : atMost !== undefined ? `≤ ${atMost}${unit}` : ''
  const met = value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity)
  const verdict = target ? (met ? 'met' : 'MISSED') : peer && unit === '×' && value < 1 ? 'LOSS' : ''
  return [work, ours, peer, theirs, `${+value.toPrecision(3)}${unit}`, `${target} ${verdict}`.trim()]
}

function printTable(rows: Row[]): void {
  const lines = [['Work', 'nearlands', 'Peer', "Peer's", 'Result', 'Target'], ...rows.map(lineOf)]
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)))
  const rule = widths.map((width) => '-'.repeat(width))
  for (const line of [lines[0], rule, ...lines.slice(1)])
    console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
}

function runSuite(name: string): Row[] {
  if (![...SUITES, ...LONG].includes(name))
    throw new Error(`There is no suite "${name}". Choose from ${[...SUITES, ...LONG].join(', ')}.`)
  const flags = [...process.execArgv, '--expose-gc', '--max-old-space-size=8192']
  const output = execFileSync(process.execPath, [...flags, script, '--suite', name], {
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  return JSON.parse(String(output).trim().split('\n').at(-1) ?? '')
}

if (names[0] === '--suite') {
  const suite = await import(`./${names[1]}.js`)
  console.log(JSON.stringify(await suite.run()))
} else {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`)
  for (const name of names.length > 0 ? names : SUITES) {
    console.log(`\n## ${name}\n`)
    printTable(runSuite(name))
  }
}
