import { expect, onTestFinished } from 'vitest'
import { launch, openPage, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

testWithChromium(
  'a store in IndexedDB loses nothing to a reload or a closed page, and has one tab at a time',
  async () => {
    const [site, browser] = await Promise.all([serveBuilt('test/fixtures/store-page', ['index.html']), launch()])
    onTestFinished(() => Promise.all([browser.close(), site.close()]))
    const { page, errors } = await openPage(browser)
    await page.goto(site.url)
    await page.evaluate('open().then(() => fell("ash")).then(flush)')
    await page.reload()
    expect(await page.evaluate('open().then(felled)')).toEqual(['ash'])

    // No flush comes between these, so each journal also has to carry the one before.
    for (const count of [1, 2, 3]) {
      const changeAndReload = `fell("elm ${count}"), note(${count}), fell("fir ${count}"), location.reload()`
      await Promise.all([page.waitForEvent('load'), page.evaluate(changeAndReload)])
      const [noted, { length }] = await page.evaluate('open().then(() => [noted(), felled()])')
      expect([noted, length]).toEqual([count, 1 + count * 2])
    }

    const second = await page.context().newPage()
    await second.goto(site.url)
    await expect(second.evaluate('open()')).rejects.toThrow(/another tab has .farm. open/)

    await page.evaluate('fell("oak")')
    await page.goto('about:blank')
    expect([await second.evaluate('open().then(felled)'), errors]).toEqual([expect.arrayContaining(['ash', 'oak']), []])
  },
)
