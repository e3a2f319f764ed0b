// Gives a test a small scene of coloured squares, on the Pixi that `?pixi=` names.
import { removeEntity } from 'bitecs'
import { addDetector } from '../../../src/index.ts'
import { createTestWorld } from '../../../src/testing.ts'

const isEight = location.search === '?pixi=8'
const [pixi, adapter, layers] = await Promise.all(
  isEight
    ? [import('pixi.js'), import('../../../src/pixi.ts')]
    : [import('pixi7'), import('../../../src/pixi-layers.ts'), import('@pixi/layers')],
)
const SIZE = 64
const COLOURS = { black: 0, red: 0xff0000, green: 0x00ff00, blue: 0x0000ff, white: 0xffffff, detector: 0xe879f9 }
const renderer = await pixi.autoDetectRenderer({ width: SIZE, height: SIZE, antialias: false })

const ROOTS = {
  'a plain container': (view) => new pixi.Container().addChild(view).parent,
  'nothing else': (view) => view,
  'a Stage': (view) => new layers.Stage().addChild(view).parent,
  'a container in a Stage': (view) => new layers.Stage().addChild(ROOTS['a plain container'](view)).parent,
  'a render group': (view) => ROOTS['a plain container'](new pixi.Container({ isRenderGroup: true, children: [view] })),
}

/** It covers the whole picture, from anywhere near it. */
function square(colour) {
  const sprite = new pixi.Sprite(pixi.Texture.WHITE)
  sprite.anchor.set(0.5)
  return Object.assign(sprite, { tint: COLOURS[colour], width: 1000, height: 1000 })
}

window.createScene = (rootName = 'a plain container') => {
  const t = createTestWorld({ flat: true })
  const view = adapter.attachPixi(t.world)
  const root = ROOTS[rootName](view)
  return {
    ...t,
    pixi,
    adapter,
    view,
    square,
    remove: (eid) => removeEntity(t.world, eid),
    addDetector: (options) => addDetector(t.world, options),
    /** Binds a display, or a square of a colour, to a new entity. */
    add(display, y, options) {
      const eid = t.addEntityAt({ x: 0, y })
      adapter.bindDisplay(t.world, eid, typeof display === 'string' ? square(display) : display, options)
      return eid
    },
    /** Draws a frame, and names the colours in it. */
    draw() {
      adapter.syncDisplays(t.world)
      renderer.render(root)
      const bytes = new Uint8Array(SIZE * SIZE * 4)
      renderer.gl.readPixels(0, 0, SIZE, SIZE, renderer.gl.RGBA, renderer.gl.UNSIGNED_BYTE, bytes)
      const seen = new Set()
      for (let i = 0; i < bytes.length; i += 4) seen.add((bytes[i] << 16) | (bytes[i + 1] << 8) | bytes[i + 2])
      return Object.keys(COLOURS)
        .filter((name) => seen.has(COLOURS[name]))
        .join(' and ')
    },
  }
}
