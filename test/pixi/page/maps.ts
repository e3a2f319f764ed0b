// Draws a whole tile map, on the Pixi that `?pixi=` names.
import { addComponent, addEntity, createWorld, removeEntity } from 'bitecs'
import { readLdtk, readTiled } from '../../../src/formats.ts'
import * as nearlands from '../../../src/index.ts'

const isEight = location.search === '?pixi=8'
const [pixi, adapter] = await Promise.all(
  isEight
    ? [import('pixi.js'), import('../../../src/pixi.ts')]
    : [import('pixi7'), import('../../../src/pixi-layers.ts')],
)
const renderer = await pixi.autoDetectRenderer({ width: 64, height: 64, antialias: false, preserveDrawingBuffer: true })
document.body.append(renderer.gl.canvas)
document.body.style.margin = '0'

window.removeEntity = removeEntity
window.readTiled = readTiled
window.mostTexels = renderer.gl.getParameter(renderer.gl.MAX_TEXTURE_SIZE)

/** Draws a map on a WebGPU device that takes fewer texels than WebGL does, and returns what was reported. */
window.errorsOnWebGpu = async (json, mostTexels, loadImage) => {
  const gpu = await pixi.autoDetectRenderer({ preference: 'webgpu', width: 64, height: 64 })
  Object.defineProperty(gpu.gpu.device.limits, 'maxTextureDimension2D', { value: mostTexels })
  const errors = []
  const onError = (error) => errors.push(error.message)
  const world = nearlands.attachNearlands(createWorld(), {
    position: { x: [], y: [] },
    retry: { attempts: 1 },
    onError,
  })
  const view = adapter.attachPixi(world)
  const map = await readTiled('map', { read: () => new TextEncoder().encode(JSON.stringify(json)) })
  adapter.drawTileMap(world, map, { loadImage })
  const detector = nearlands.addDetector(world, { at: { x: 8, y: 8 }, radius: 9 })
  do {
    nearlands.updateNearlands(world)
    await new Promise(requestAnimationFrame)
    gpu.render({ container: view, target: pixi.RenderTexture.create({ width: 8, height: 8 }) })
  } while (!nearlands.progressOf(world, detector).done)
  return errors
}

/** An image in blue, with one green rectangle. */
window.paint = (width, height, green) => {
  const canvas = Object.assign(document.createElement('canvas'), { width, height })
  const pen = canvas.getContext('2d')
  pen.fillStyle = '#00f'
  pen.fillRect(0, 0, width, height)
  pen.fillStyle = '#0f0'
  pen.fillRect(...green)
  return canvas
}

/** `map` is an address, or the JSON of a map. */
window.openMap = async (source, options = {}, readOptions = {}) => {
  const read = () => new TextEncoder().encode(JSON.stringify(source))
  const reader = `${source}`.endsWith('.ldtk') || source.jsonVersion ? readLdtk : readTiled
  const map = await (typeof source === 'string' ? reader(source, readOptions) : reader('map', { read }))
  const [position, clock, errors] = [{ x: [], y: [], ...(options.live && { z: [] }) }, { now: 0 }, []]
  const settings = {
    position,
    up: 'z',
    now: () => clock.now,
    refreshMs: 0,
    cache: { max: 0 },
    onError: (error) => errors.push(error.message),
  }
  const world = nearlands.attachNearlands(createWorld(), settings)
  const root = new pixi.Container()
  const view = root.addChild(adapter.attachPixi(world))
  options.before?.(world, nearlands)
  const { before: _, live, ...drawOptions } = options
  const eid = live && nearlands.addTileMap(world, map, live)
  adapter.drawTileMap(world, eid ?? map, drawOptions)
  const detector = nearlands.addDetector(world, { at: { x: 0, y: 0 }, radius: live?.generate ? 3000 : 1e5 })
  async function settle() {
    const isBusy = ({ pending, queued, loading }) => pending + queued + loading > 0
    for (let calm = 0; calm < 4; calm = isBusy(nearlands.streamStats(world)) ? 0 : calm + 1) {
      adapter.syncDisplays(nearlands.updateNearlands(world))
      await new Promise((resolve) => setTimeout(resolve, 2))
    }
  }
  return {
    ...{ map, eid, position, adapter, renderer, root, world, view, clock, errors, detector, nearlands, settle },
    /** The colours of a box of the map, row by row, as 0xRRGGBB. */
    async draw(x, y, width, height, zoom = 1) {
      renderer.resize(width, height)
      view.scale.set(zoom)
      view.position.set(-x * zoom, -y * zoom)
      renderer.render(root)
      await settle()
      renderer.render(root)
      if (width * height > 1e5) return undefined
      const [{ gl }, bytes] = [renderer, new Uint8Array(width * height * 4)]
      gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes)
      return Array.from({ length: width * height }, (_, i) => {
        const at = ((height - 1 - Math.floor(i / width)) * width + (i % width)) * 4
        return (bytes[at] << 16) | (bytes[at + 1] << 8) | bytes[at + 2]
      })
    },
    png: () => renderer.gl.canvas.toDataURL().split(',')[1],
    /** A square of 16, with its feet at a point. */
    addActor(x, y, tint, bindOptions) {
      const eid = addEntity(world)
      addComponent(world, eid, position)
      position.x[eid] = x
      position.y[eid] = y
      if (position.z) position.z[eid] = 0
      const sprite = Object.assign(new pixi.Sprite(pixi.Texture.WHITE), {
        tint,
        width: 16,
        height: 16,
        eventMode: 'static',
      })
      sprite.anchor.set(0, 1)
      return Object.assign(adapter.bindDisplay(world, eid, sprite, bindOptions), { eid })
    },
    hit: (x, y) => new pixi.EventBoundary(Object.assign(root, { eventMode: 'static' })).hitTest(x, y),
  }
}
