// Pages in Chromium, watched for errors and leaks.
import { mkdirSync } from 'node:fs'
import { inRepository } from './site.ts'

export { inRepository, launch, serveBuilt, serveFolder } from './site.ts'

/** Runs in the page: counts the WebGL buffers and textures that exist, in `window.gpu`. */
function countGpuObjects() {
  window.gpu = { Buffer: 0, Texture: 0 }
  const gl = WebGL2RenderingContext.prototype
  for (const type of ['Buffer', 'Texture']) {
    for (const [verb, change] of Object.entries({ create: 1, delete: -1 })) {
      const original = gl[verb + type]
      gl[verb + type] = function (...args) {
        window.gpu[type] += change
        return original.apply(this, args)
      }
    }
  }
}

/** A new page with a storage of its own. `errors` collects console errors and uncaught ones. */
export async function openPage(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 640, height: 400 }, ...options })
  const page = await context.newPage()
  const errors = []
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  page.on('pageerror', (error) => errors.push(String(error)))
  page.setDefaultTimeout(90_000)
  await page.addInitScript(countGpuObjects)
  return { page, errors }
}

/** Leaves a picture in screenshots/, to be looked at. */
export function screenshot(page, name) {
  mkdirSync(inRepository('screenshots'), { recursive: true })
  return page.screenshot({ path: inRepository(`screenshots/${name}.png`) })
}
