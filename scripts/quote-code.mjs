// The docs' code is quoted from files that the tests run. A fence after `<!-- from: file#region -->` holds that region,
// or without a region the whole file. `npm run docs` brings every quote up to date.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'

const root = new URL('../', import.meta.url)
export const read = (path) => readFileSync(new URL(path, root), 'utf8').replaceAll('\r\n', '\n')
export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(new URL('docs', root)).map((name) => `docs/${name}`),
].filter((page) => page.endsWith('.md'))

function quote(path, region) {
  const lines = read(path).trimEnd().split('\n')
  if (!region) return lines.join('\n')
  const start = lines.findIndex((line) => line.trim() === `// #region ${region}`)
  const end = lines.findIndex((line, at) => at > start && line.trim() === '// #endregion')
  if (start < 0 || end < 0) throw new Error(`${path} has no region "${region}".`)
  const indent = lines[start].indexOf('/')
  return lines
    .slice(start + 1, end)
    .map((line) => line.slice(indent))
    .join('\n')
}

export const withFreshQuotes = (text) =>
  text.replace(
    /(<!-- from: ([^\s#]+)(?:#(\S+))? -->\n```\w+\n)[\s\S]*?```/g,
    (_, head, path, region) => `${head}${quote(path, region)}\n\`\`\``,
  )

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const page of PAGES) writeFileSync(new URL(page, root), withFreshQuotes(read(page)))
}
