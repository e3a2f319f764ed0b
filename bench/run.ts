// Runs each suite in a process of its own, so that none warms or pollutes the compiler for another, and prints one table.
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

if (names[0] === '--suite') {
  const suite = await import(`./${names[1]}.js`)
  console.log(JSON.stringify(await suite.run()))
} else {
  const lines = [['Work', 'nearlands', 'Peer', "Peer's", 'Result', 'Target']]
  for (const name of names.length > 0 ? names : SUITES) {
    if (![...SUITES, ...LONG].includes(name))
      throw new Error(`There is no suite "${name}". Choose from ${[...SUITES, ...LONG].join(', ')}.`)
    console.error(`${name}…`)
    const flags = [...process.execArgv, '--expose-gc', '--max-old-space-size=8192']
    const output = execFileSync(process.execPath, [...flags, script, '--suite', name], {
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    lines.push(...JSON.parse(String(output).trim().split('\n').at(-1) ?? '').map(lineOf))
  }
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)))
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  )
  for (const line of lines) console.log(`| ${line.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
  console.log(`\nNode ${process.version}, ${cpus().length} × ${cpus()[0].model}`)
}
