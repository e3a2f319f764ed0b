import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { PAGES, read, withFreshQuotes } from '../../scripts/quote-code.mjs'
import { inRepository } from '../support/browser.ts'

const anchorsOf = (page) =>
  Array.from(read(page).matchAll(/^#+ (.+)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test.each(PAGES)('all TypeScript in %s is an up-to-date quote (npm run docs)', (page) => {
  expect(read(page)).toBe(withFreshQuotes(read(page)))
  expect(read(page)).not.toMatch(/(?<! -->)\n```(ts|js)\n/)
})

test.each(PAGES)('every link in %s leads somewhere', (page) => {
  const broken = Array.from(read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page
    return !existsSync(inRepository(target)) || (anchor && !anchorsOf(target).includes(anchor))
  })
  expect(broken.map(([link]) => link)).toEqual([])
})

test('the README lists every page', () => {
  expect(PAGES.slice(1).filter((page) => !read('README.md').includes(`](${page})`))).toEqual([])
})
