// The adapter for Pixi 8, which sorts with its own RenderLayer.
import type { World } from 'bitecs'
import type { Sprite } from 'pixi.js'
import { Container, Graphics, RenderLayer, VERSION } from 'pixi.js'
import { type Backend, type BindOptions, LAYERS, type PixiOptions, sortForHits } from './adapters/pixi/backend.js'
import { addOverlay, attach, bind } from './adapters/pixi/bindings.js'
import { painter } from './adapters/pixi/painter-8.js'
import { drawMap, type TileMapOptions } from './adapters/pixi/tile-map.js'
import { checkVersion } from './adapters/versions.js'
import type { TileMap, TileRegions } from './formats.js'

export type { BindOptions, DisplayLayer, PixiOptions, Projection } from './adapters/pixi/backend.js'
export { syncDisplays } from './adapters/pixi/bindings.js'
export { addCamera, type CameraOptions } from './adapters/pixi/camera.js'
export type { ImageLoader } from './adapters/pixi/sheets.js'
export type { TileMapOptions } from './adapters/pixi/tile-map.js'

const byDepthThenAge = (a: Container, b: Container): number => a.zIndex - b.zIndex || a.uid - b.uid

/** One by one, since with `{ children: true }` a Graphics keeps its geometry. */
function destroy(display: Container): void {
  const children = [...display.children]
  display.destroy()
  for (const child of children) if (!child.destroyed) destroy(child)
}

const backend: Backend<Container> = {
  expected: 'a Container of Pixi 8 (for Pixi 7, use nearlands/pixi-layers)',
  isDisplay: (value) => value instanceof Container,
  destroy,
  createScene(onDestroyed) {
    const view = new Container()
    const holder = view.addChild(new Container())
    const layers = LAYERS.map(() => new RenderLayer({ sortableChildren: true, sortFunction: byDepthThenAge }))
    view.addChild(...layers)
    const screen = { width: globalThis.innerWidth, height: globalThis.innerHeight }
    let tellGpuSide = (_: number | undefined): void => {}
    const gpuSide = new Promise<number | undefined>((resolve) => {
      tellGpuSide = resolve
    })
    holder.onRender = (renderer) => {
      tellGpuSide('gpu' in renderer ? renderer.gpu?.device.limits.maxTextureDimension2D : undefined)
      screen.width = renderer.screen.width
      screen.height = renderer.screen.height
    }
    // The layers draw these children, so a frame need not sort them.
    holder.sortChildren = () => {}
    sortForHits(holder, (display) => display.zIndex)
    view.once('destroyed', onDestroyed)
    return {
      view,
      screen,
      gpuSide,
      add(display, layer) {
        if (!display.parent) holder.addChild(display)
        const join = (): unknown => layers[LAYERS.indexOf(layer)].attach(display)
        join()
        // Pixi takes a display out of its layer when it changes parents.
        display.on('added', join)
      },
      setDepth(display, depth) {
        display.zIndex = depth
      },
    }
  },
  createPen() {
    const display = new Graphics()
    return {
      display,
      clear: () => display.clear(),
      stroke(lines, color, alpha) {
        for (let i = 0; i < lines.length; i += 4)
          display.moveTo(lines[i], lines[i + 1]).lineTo(lines[i + 2], lines[i + 3])
        display.stroke({ color, alpha, pixelLine: true })
      },
    }
  },
}

/** Returns the world's view: add it to the stage, and move it as a camera. Destroying it destroys all that is bound. */
export function attachPixi(world: World, options?: PixiOptions): Container {
  checkVersion('pixi.js', VERSION, 8, 8)
  return attach(backend, world, options)
}

/** Ties a display to an entity, and returns it. `syncDisplays` writes its position, `zIndex` and `visible`. */
export function bindDisplay<D extends Container>(world: World, eid: number, display: D, options?: BindOptions): D {
  bind(world, eid, display, options)
  return display
}

/** Outlines the tree's nodes, the detectors and the flags, until the result is hidden or destroyed. */
export function addDebugOverlay(world: World): Container {
  return addOverlay(world)
}

/** Draws what the detectors reach of a map from `addTileMap`. Given a reader's result, it calls that first. Returns the map's entity. */
export function drawTileMap(
  world: World,
  map: number | TileMap | TileRegions,
  options?: TileMapOptions<Sprite>,
): number {
  return drawMap(painter, world, map, options)
}
