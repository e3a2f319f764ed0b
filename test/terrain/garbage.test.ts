import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'

test('the per-frame paths make no garbage once warm', () => {
  // Compiling on the main thread makes the result independent of the machine's load.
  const flags = ['--no-concurrent-recompilation', '--min-semi-space-size=64', '--max-semi-space-size=64']
  const script = fileURLToPath(new URL('garbage.mjs', import.meta.url))
  const bytes = JSON.parse(execFileSync(process.execPath, [...flags, script], { encoding: 'utf8', env: {} }))
  expect(bytes).toEqual({ mesh: 0, lodMorph: 0, clusterCull: 0, cull: 0, heightAt: 0, hiddenByTerrain: 0 })
})
