// The adapter for Pixi 7, which sorts with @pixi/layers. It names Pixi 7's own packages, which Pixi 8 has none of.
import { type Renderer, VERSION } from '@pixi/core'
import { Container, DisplayObject } from '@pixi/display'
import { Graphics } from '@pixi/graphics'
import { Group, Layer, Stage } from '@pixi/layers'
import type { Sprite } from '@pixi/sprite'
import type { World } from 'bitecs'
import {
  ageOf,
  type Backend,
  type BindOptions,
  LAYERS,
  type PixiOptions,
  sortForHits,
} from './adapters/pixi/backend.js'
import { addOverlay, attach, bind } from './adapters/pixi/bindings.js'
import { painter } from './adapters/pixi/painter-7.js'
import { drawMap, type TileMapOptions } from './adapters/pixi/tile-map.js'
import { checkVersion } from './adapters/versions.js'
import type { TileMap, TileRegions } from './formats.js'

export type { BindOptions, DisplayLayer, PixiOptions, Projection } from './adapters/pixi/backend.js'
export { syncDisplays } from './adapters/pixi/bindings.js'
export { addCamera, type CameraOptions } from './adapters/pixi/camera.js'
export type { ImageLoader } from './adapters/pixi/sheets.js'
export type { TileMapOptions } from './adapters/pixi/tile-map.js'

/** The renderer sorts only a Stage that is its root. This one sorts itself, so the game's root can be any container. */
class View extends Stage {
  readonly screen = { width: globalThis.innerWidth, height: globalThis.innerHeight }

  override render(renderer: Renderer): void {
    this.screen.width = renderer.screen.width
    this.screen.height = renderer.screen.height
    let root = this.parent
    while (root?.parent) root = root.parent
    if (root && !(root instanceof Stage)) this.updateStage()
    super.render(renderer)
  }
}

const depthOf = (display: DisplayObject): number => display.zOrder ?? 0

/** Its own order breaks ties by the order of children, which a hit test changes. */
class ByDepthThenAge extends Group {
  override doSort(_layer: Layer, displays: DisplayObject[]): void {
    displays.sort((a, b) => depthOf(a) - depthOf(b) || ageOf(a) - ageOf(b))
  }
}

const backend: Backend<DisplayObject> = {
  expected:
    'a DisplayObject of Pixi 7 (for Pixi 8, use nearlands/pixi; else see that npm ls @pixi/display shows one version)',
  isDisplay: (value) => value instanceof DisplayObject,
  // Not one by one: a BitmapText's children go back to a pool, and must stay alive.
  destroy: (display) => display.destroy({ children: true }),
  createScene(onDestroyed) {
    const view = new View()
    const holder = view.addChild(new Container())
    const layers = LAYERS.map((_, order) => view.addChild(new Layer(new ByDepthThenAge(order, true))))
    sortForHits(holder, depthOf)
    view.once('destroyed', onDestroyed)
    return {
      view,
      screen: view.screen,
      add(display, layer) {
        if (!display.parent) holder.addChild(display)
        display.parentLayer = layers[LAYERS.indexOf(layer)]
      },
      setDepth(display, depth) {
        display.zOrder = depth
      },
    }
  },
  createPen() {
    const display = new Graphics()
    return {
      display,
      clear: () => display.clear(),
      stroke(lines, color, alpha) {
        display.lineStyle({ width: 1, color, alpha, native: true })
        for (let i = 0; i < lines.length; i += 4)
          display.moveTo(lines[i], lines[i + 1]).lineTo(lines[i + 2], lines[i + 3])
      },
    }
  },
}

/** Returns the world's view: add it to the stage, and move it as a camera. Destroying it destroys all that is bound. */
export function attachPixi(world: World, options?: PixiOptions): Container {
  checkVersion('pixi.js', VERSION, 7, 4)
  return attach(backend, world, options) as Container
}

/** Ties a display to an entity, and returns it. `syncDisplays` writes its position, `zOrder` and `visible`. */
export function bindDisplay<D extends DisplayObject>(world: World, eid: number, display: D, options?: BindOptions): D {
  bind(world, eid, display, options)
  return display
}

/** Outlines the tree's nodes, the detectors and the flags, until the result is hidden or destroyed. */
export function addDebugOverlay(world: World): DisplayObject {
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
