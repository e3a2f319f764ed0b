import { readdirSync, readFileSync } from 'node:fs'
import { inRepository } from '../support/browser.ts'

/** The scripts in some folders of the repository, each as its path and its text. */
export const sourcesIn = (...folders) =>
  folders.flatMap((folder) =>
    readdirSync(inRepository(folder), { recursive: true })
      .map((path) => `${folder}/${path.replaceAll('\\', '/')}`)
      .filter((path) => /\.m?[jt]s$/.test(path) && !path.includes('/node_modules/'))
      .map((path) => ({ path, text: readFileSync(inRepository(path), 'utf8') })),
  )
