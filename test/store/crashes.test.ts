// Real processes on a real LevelDB.
import { execFileSync, spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { Level } from 'level'
import { savedOf, saveState } from 'nearlands'
import { attachStore } from 'nearlands/store'
import { expect, onTestFinished, test } from 'vitest'
import { inRepository } from '../support/browser.ts'
import { createSide, temporaryFolder } from '../support/changes.ts'
import { testWithPrlimit } from '../support/needs.ts'
import { seeded } from '../support/random.ts'

const WRITER = inRepository('test/fixtures/store-writer.mjs')

function startWriter(folder) {
  const child = spawn(process.execPath, [WRITER, folder], { stdio: ['ignore', 'pipe', 'inherit'] })
  const reader = createInterface(child.stdout)
  const lines = []
  reader.on('line', (line) => lines.push(line))
  onTestFinished(() => child.kill('SIGKILL'))
  return {
    pid: child.pid,
    async waitFor(pattern) {
      const from = lines.length
      while (!lines.slice(from).some((line) => pattern.test(line))) await once(reader, 'line')
    },
    /** Returns the wood of the last flush that had resolved. */
    async kill() {
      child.kill('SIGKILL')
      await once(child, 'close')
      return Number(lines.findLast((line) => /^(open|flushed)/.test(line)).split(' ')[1])
    },
  }
}

/** The wood in the bag, which must be that of the felled trees and of their stumps. */
async function woodIn(folder) {
  const { world, errors } = createSide()
  const database = new Level(folder)
  await attachStore(world, database, { everyMs: Infinity })
  const { destroyed, objects } = saveState(world)
  const wood = savedOf(world, 'bag') ?? 0
  await database.close()
  expect([destroyed.length, objects.length, errors]).toEqual([wood, wood, []])
  return wood
}

test('a process that is killed at 200 random moments always leaves one whole flush, and never an earlier one', async () => {
  const random = seeded(1)
  const parent = temporaryFolder()
  let most = 0
  for (let kill = 0; kill < 200; kill++) {
    const folder = join(parent, `${Math.floor(kill / 20)}`)
    const writer = startWriter(folder)
    await writer.waitFor(/^open/)
    await new Promise((resolve) => setTimeout(resolve, random() * 60))
    const flushed = await writer.kill()
    const wood = await woodIn(folder)
    expect(wood).toBeGreaterThanOrEqual(flushed)
    most = Math.max(most, wood)
  }
  expect(most).toBeGreaterThan(200)
})

test('a second process is refused with the cause', async () => {
  const folder = temporaryFolder()
  const writer = startWriter(folder)
  await writer.waitFor(/^flushed/)
  expect(`${spawnSync(process.execPath, [WRITER, folder]).stderr}`).toMatch(
    /another process has it open.*Stop that one first/,
  )
  await writer.waitFor(/^flushed/)
  await writer.kill()
})

testWithPrlimit('while the disk takes no more, flushes fail, and afterwards nothing is missing', async () => {
  const folder = temporaryFolder()
  const writer = startWriter(folder)
  const limitFilesTo = (bytes) => execFileSync('prlimit', ['--pid', `${writer.pid}`, `--fsize=${bytes}:`])
  await writer.waitFor(/^flushed/)
  // The kernel cuts the write that passes the limit, as a full disk does.
  limitFilesTo(50_000)
  await writer.waitFor(/^failed .*could not be written.*too large/i)
  limitFilesTo(10)
  await writer.waitFor(/^failed/)
  await writer.waitFor(/^failed/)
  limitFilesTo('unlimited')
  await writer.waitFor(/^flushed/)
  await writer.waitFor(/^flushed/)
  const flushed = await writer.kill()
  expect(await woodIn(folder)).toBeGreaterThanOrEqual(flushed)
})
