// Each example runs as `npm run example` runs it: in its own process, on the built package.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { inRepository } from '../support/browser.ts'
import { temporaryFolder } from '../support/changes.ts'
import { FORMATS, QUICK_START, TERRAIN } from './outputs.ts'

async function linesOf(name, ...args) {
  const tsx = [inRepository('node_modules/tsx/dist/cli.mjs'), '--tsconfig', 'bench/tsconfig.run.json']
  const options = { cwd: inRepository('.'), timeout: 100_000 }
  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    [...tsx, `examples/${name}.ts`, ...args],
    options,
  )
  expect(stderr).not.toMatch(/nearlands|Error/)
  return stdout.trimEnd().split('\n')
}

test('quick-start spawns the chests ahead and despawns those behind', async () => {
  expect(await linesOf('quick-start')).toEqual(QUICK_START)
})

test("the README's systems bring one tree, take it, and bring the next", async () => {
  expect(await linesOf('systems')).toEqual(['a tree comes at 50', 'a tree goes at 50', 'a tree comes at 900'])
})

test('the wolf goes round the lake', async () => {
  expect(await linesOf('wolf')).toEqual(['The wolf is at 60, and its feet are dry.'])
})

test('regions loads a far place before the player lands, with one load for all trees', async () => {
  expect(await linesOf('regions')).toEqual([
    'load oak.glb',
    expect.stringMatching(/^No object has this key/),
    'It is in reach, and spawned.',
  ])
})

test("network sends both names, Ann's gold to Ann alone, and a tower with its data", async () => {
  expect(await linesOf('network')).toEqual([
    "Ann's page: Ann has 12 gold",
    "Ann's page: Bob is here",
    "Ann's page: a tower of Bob's stands at 40",
  ])
})

test('building keeps a house and its plot through a save, and pulls both down', async () => {
  expect(await linesOf('building')).toEqual([
    '0 houses stand on ground that is 0 high',
    '1 houses stand on ground that is 3 high',
  ])
})

test('saving keeps the taken gold, the destroyed rock and the dropped sword', async () => {
  const lines = await linesOf('saving')
  expect(lines.slice(0, 2)).toEqual(['rock-1: rock', 'chest-1: oak chest with 50 gold'])
  expect(JSON.parse(lines[2])).toMatchObject({
    destroyed: ['rock-1'],
    saved: [['chest-1', { left: 20 }]],
    objects: [{ key: 'drop-1' }],
  })
  expect(lines.slice(3)).toEqual(['drop-1: sword', 'chest-1: oak chest with 20 gold'])
})

test('store finds what its last run left', async () => {
  const folder = temporaryFolder()
  expect([await linesOf('store', folder), await linesOf('store', folder)]).toEqual([
    ['Ann has 1 wood.'],
    ['Ann has 2 wood.'],
  ])
})

test('culling tells of the houses that enter and leave the view', async () => {
  const lines = await linesOf('culling')
  expect(lines[0]).toBe('8 houses are visible')
  expect(lines.slice(1, 5).sort()).toEqual([
    'hide the house at 0, 0',
    'hide the house at 0, 100',
    'show the house at 400, 0',
    'show the house at 400, 100',
  ])
  expect(lines[5]).toBe('the minimap shows 100')
  expect(lines.at(-1)).toMatch(/^ +a node \d+ wide holds [1-9]/)
})

test('forest draws a small share at three levels, and a chopped tree leaves it', async () => {
  const lines = await linesOf('forest')
  const levels = lines.slice(0, 3).map((line) => line.match(/\d+/g).map(Number))
  expect(levels.map(([, , , exact]) => exact)).toEqual([80, 1214, 16767])
  const drawn = levels.reduce((sum, [, inRuns]) => sum + inRuns, 0)
  expect(drawn).toBeGreaterThanOrEqual(80 + 1214 + 16767)
  expect(drawn).toBeLessThan(25_000)
  expect(lines.slice(3)).toEqual([
    'the tree at 2500, 2450 is now an entity',
    '249999 trees are left, exactly 79 at level 0',
  ])
})

test('terrain builds its patches in a worker, and answers for the ground', async () => {
  expect(await linesOf('terrain')).toEqual(TERRAIN)
})

test('formats reads a heightmap and a map, and opens only the near map of a world', async () => {
  expect(await linesOf('formats')).toEqual(FORMATS)
})

test('landscape digs a bowl in streamed ground, and balls of radius 0.5 come to rest on it', async () => {
  const resting = new Array(3).fill('a ball rests 0.5 above the ground')
  expect(await linesOf('landscape')).toEqual([
    'the ground is 0.2 high',
    'after digging it is -7.8',
    ...resting,
    'the ground has changed from x = -21 to 21',
    'the save names 1 felled pine',
  ])
})

test('living moves a villager and opens a door from afar, and keeps the night and the cellar apart', async () => {
  expect(await linesOf('living')).toEqual([
    'the map shows smithy at 700, 0',
    'the map shows bakery at 905, 0',
    'bed is here',
    'gate is open',
    'Its layer "night" is off.',
    'gate is shut',
    'baker is here',
    'ghost is here',
    'rat is here',
  ])
})
