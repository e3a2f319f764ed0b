import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { build, type Rolldown } from 'vite'

/** What the README's quick start imports. */
export const QUICK_START_EXPORTS = (
  /\{ ([^}]+) \} from 'nearlands'/.exec(
    readFileSync(new URL('../../examples/quick-start.ts', import.meta.url), 'utf8'),
  ) as string[]
)[1].split(', ')

/** The four streaming systems, and every function that changes what they do. */
export const STREAMING_EXPORTS =
  `detectorRefresh treeTrigger markOutOfBounds spawnDespawn attachNearlands detachNearlands
  defineKind addObjects addDetector addGrid destroyObject removeObject objectOf entityOf saveState loadState`.split(
    /\s+/,
  )

/** The code that a game's bundle gets for some names of the main entry, without bitECS. */
export async function bundleOf(names: string[], minify: boolean): Promise<string> {
  const entry = fileURLToPath(new URL('../../src/index.ts', import.meta.url))
  const result = await build({
    configFile: false,
    logLevel: 'silent',
    plugins: [
      {
        name: 'game',
        resolveId: (id) => (id === 'game' ? id : null),
        load: (id) =>
          id === 'game' ? `import { ${names} } from ${JSON.stringify(entry)}; console.log(${names})` : null,
      },
    ],
    build: { write: false, minify, rolldownOptions: { input: 'game', external: ['bitecs'] } },
  })
  return (result as Rolldown.RolldownOutput).output[0].code
}
