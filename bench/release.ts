// An earlier release, built from git history, as a peer.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync } from 'node:fs'
import { resolve } from 'node:path'

/** Returns the folder of its modules. It is built once. */
export function buildRelease(commit: string): string {
  const folder = resolve(`node_modules/.cache/release-${commit}`)
  if (!existsSync(`${folder}/dist`)) {
    mkdirSync(folder, { recursive: true })
    execSync('tar -x', { cwd: folder, input: execSync(`git archive ${commit}`, { maxBuffer: 2 ** 27 }) })
    execSync('npx tsc -p tsconfig.build.json --noCheck', { cwd: folder, stdio: ['ignore', 2, 2] })
  }
  return `${folder}/dist`
}
