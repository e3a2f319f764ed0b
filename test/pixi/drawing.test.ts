// What both adapters draw, read from the pixels of a scene of coloured squares.
import { afterAll, beforeAll, describe, expect } from 'vitest'
import { launch, openPage, serveBuilt } from '../support/browser.ts'
import { chromiumPath, testWithChromium as test } from '../support/needs.ts'

let site
let browser
beforeAll(async () => {
  if (chromiumPath) [site, browser] = await Promise.all([serveBuilt('test/pixi/page', ['index.html']), launch()])
})
afterAll(async () => {
  await browser?.close()
  site?.close()
})

describe.each([
  [8, ['a plain container', 'nothing else', 'a render group']],
  [7, ['a plain container', 'nothing else', 'a Stage', 'a container in a Stage']],
])('Pixi %i', (version, roots) => {
  let tab
  beforeAll(async () => {
    if (!chromiumPath) return
    tab = await openPage(browser)
    await tab.page.goto(`${site.url}?pixi=${version}`)
    await tab.page.waitForFunction('window.createScene')
  })

  /** Runs `play` in the page, with a new scene. */
  async function inScene(play, root) {
    const result = await tab.page.evaluate(`(${play})(createScene(${JSON.stringify(root) ?? ''}))`)
    expect(tab.errors.splice(0)).toEqual([])
    return result
  }

  for (const root of roots) {
    test(`layers go before depth, and depth follows the position, under ${root}`, async () => {
      const frames = await inScene(({ add, draw, remove, moveTo }) => {
        // Both the order of binding and the depths would give the reverse.
        const stack = [
          add('white', 1, { layer: 'overlay' }),
          add('blue', 2),
          add('green', 3, { layer: 'shadow' }),
          add('red', 4, { layer: 'ground' }),
        ]
        const frames = stack.map((eid) => [draw(), remove(eid)][0])
        frames.push(draw())
        const walker = add('red', 0)
        add('green', 10)
        for (const y of [9, 11, 9]) frames.push([moveTo(walker, { x: 0, y }), draw()][1])
        return frames
      }, root)
      expect(frames).toEqual(['white', 'blue', 'green', 'red', 'black', 'green', 'red', 'green'])
    })
  }

  test('equal depths keep their order, whatever passes between them', async () => {
    const frames = await inScene(({ add, draw, moveTo }) => {
      const older = add('red', 0)
      add('green', 10)
      return [10, 11, 10].map((y) => [moveTo(older, { x: 0, y }), draw()][1])
    })
    expect(frames).toEqual(['green', 'red', 'green'])
  })

  test('a display is sorted with the rest under a parent of its own, got before or after binding', async () => {
    const frames = await inScene(({ add, draw, remove, square, view, pixi }) => {
      const parent = view.addChild(new pixi.Container())
      const actor = add('white', 0)
      add(parent.addChild(square('green')), 0, { layer: 'ground' })
      const shadow = square('red')
      add(shadow, 0, { layer: 'shadow' })
      parent.addChild(shadow)
      const frames = [draw()]
      remove(actor)
      frames.push(draw())
      parent.visible = false
      return [...frames, draw()]
    })
    expect(frames).toEqual(['white', 'red', 'black'])
  })

  test('a child of a bound display can lie in another layer', async () => {
    const frames = await inScene(({ add, draw, remove, square, pixi }) => {
      const figure = new pixi.Container()
      add(figure, 5)
      add(figure.addChild(square('green')), 5, { layer: 'shadow' })
      const behind = add('red', 0)
      return [draw(), remove(behind) ?? draw()]
    })
    expect(frames).toEqual(['red', 'green'])
  })

  test('the debug overlay lies over the overlay layer, until it is hidden or destroyed', async () => {
    const frames = await inScene(async ({ add, draw, addDetector, step, adapter, world, view }) => {
      const overlay = adapter.addDebugOverlay(world)
      add('white', 500, { layer: 'overlay' })
      addDetector({ at: { x: 32, y: 32 }, radius: 20 })
      await step()
      const frames = [adapter.addDebugOverlay(world) === overlay, draw()]
      overlay.visible = false
      frames.push(draw())
      overlay.destroy()
      frames.push(draw())
      const next = adapter.addDebugOverlay(world)
      frames.push(draw())
      view.destroy()
      return [...frames, next.destroyed]
    })
    expect(frames).toEqual([true, 'white and detector', 'white', 'white', 'white and detector', true])
  })

  test('graphics inside a display give back their GPU buffers, and a shared texture stays', async () => {
    const { during, after, last } = await inScene(({ add, draw, remove, square, pixi }) => {
      const [during, after] = [[], []]
      for (let round = 0; round < 4; round++) {
        const display = new pixi.Container()
        display.addChild(square('red'))
        // Large enough for buffers of its own, which a small shape would share.
        const shape = display.addChild(new pixi.Graphics())
        for (let i = 0; i < 40; i++) {
          if (shape.circle) shape.circle(i, 0, 30).fill(0xffffff)
          else shape.beginFill(0xffffff).drawCircle(i, 0, 30)
        }
        const eid = add(display, 0)
        draw()
        during.push(gpu.Buffer)
        remove(eid)
        draw()
        after.push(gpu.Buffer)
      }
      add('green', 0)
      return { during, after, last: draw() }
    })
    expect(during[3]).toBeLessThanOrEqual(during[1])
    expect(after[3]).toBeLessThanOrEqual(after[1])
    expect(last).toBe('green')
  })

  test('a bitmap text still draws after another was destroyed with its entity', async () => {
    const frames = await inScene(({ add, draw, remove, pixi }) => {
      const style = { fontSize: 90, fill: 0xffffff }
      pixi.BitmapFont.from?.('label', style)
      const label = () =>
        pixi.BitmapFont.from
          ? new pixi.BitmapText('H', { fontName: 'label' })
          : new pixi.BitmapText({ text: 'H', style })
      return [0, 1].map(() => {
        const eid = add(label(), 0)
        return [draw(), remove(eid)][0]
      })
    })
    expect(frames).toEqual(['black and white', 'black and white'])
  })
})
