// Tests that need something this machine may lack say so when they are skipped. In CI a skip is a failure.
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test } from 'vitest'
import { chromiumPath } from './site.ts'

function needing(available, what) {
  if (available) return test
  return (name) =>
    test(name, (context) => {
      if (process.env.NEARLANDS_NO_SKIPS) throw new Error(`This test needs ${what}, and skips are not allowed here.`)
      process.stderr.write(`SKIPPED "${name}": it needs ${what}.\n`)
      context.skip(`needs ${what}`)
    })
}

const samples = process.env.NEARLANDS_SAMPLES
const hasSamples = Boolean(samples && existsSync(join(samples, 'heightmaps')))
export const samplePath = (path) => join(samples, path)
export const readSample = (path) => new Uint8Array(readFileSync(samplePath(path)))

export { chromiumPath }

const SAMPLES = 'the sample files (set NEARLANDS_SAMPLES to their folder)'
const CHROMIUM = 'Chromium (put it on PATH, or set CHROMIUM)'
export const testWithSamples = needing(hasSamples, SAMPLES)
export const testWithChromium = needing(chromiumPath, CHROMIUM)
export const testWithBoth = needing(hasSamples && chromiumPath, hasSamples ? CHROMIUM : SAMPLES)

/** The last release, whose examples and samples must keep working. */
export const RELEASE = '48af5ce'
const hasRelease = spawnSync('git', ['cat-file', '-e', RELEASE], { cwd: import.meta.dirname }).status === 0
const HISTORY = `git, and a clone that holds the commit ${RELEASE}`
export const testWithRelease = needing(hasRelease, HISTORY)
export const testWithReleaseAndChromium = needing(hasRelease && chromiumPath, hasRelease ? CHROMIUM : HISTORY)

const hasGdal = spawnSync('gdal2tiles.py', ['--version']).status === 0
const GDAL = "GDAL (Debian's gdal-bin and python3-gdal)"
export const testWithGdal = needing(hasGdal, GDAL)
export const testWithGdalAndChromium = needing(hasGdal && chromiumPath, hasGdal ? CHROMIUM : GDAL)
export const testWithGdalAndSamples = needing(hasGdal && hasSamples, hasGdal ? SAMPLES : GDAL)

const isOnPath = (program) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)))
export const testWithFirefox = needing(['firefox-esr', 'xvfb-run'].every(isOnPath), "Debian's firefox-esr and xvfb")
export const testWithPrlimit = needing(isOnPath('prlimit'), "prlimit (Debian's util-linux)")
export const testWithTiled = isOnPath('tmxrasterizer') ? testWithBoth : needing(false, "tmxrasterizer (Debian's tiled)")
