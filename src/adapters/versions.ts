import { refuse } from '../util/checks.js'

/** The optional peers have no range, so that none blocks an install. An adapter checks its own as it starts. */
export function checkVersion(name: string, version: string, major: number, leastMinor: number): void {
  const [first, second] = version.split('.').map((part) => Number.parseInt(part, 10))
  if (first !== major || !(second >= leastMinor))
    refuse(`the version of ${name}`, version, `${major}.${leastMinor} or a later ${major}.x`)
}
