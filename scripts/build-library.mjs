// tsc keeps one module a file and leaves `new Worker(new URL(...))` as written, which is the form that bundlers know.
import { execSync } from 'node:child_process'
import { rmSync } from 'node:fs'

rmSync('dist', { recursive: true, force: true })
execSync('npx tsc -p tsconfig.build.json', { stdio: 'inherit' })
