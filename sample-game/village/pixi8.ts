// All that the village needs of Pixi 8. pixi7.ts has the same exports.
import { Application, CanvasSource, Rectangle, Texture } from 'pixi.js'

export { addCamera, addDebugOverlay, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
export { Sprite, Texture } from 'pixi.js'

export async function createApp(canvas: HTMLCanvasElement, resolution: number): Promise<Application> {
  const app = new Application()
  await app.init({ canvas, resolution, autoDensity: true, autoStart: false, resizeTo: window, background: '#23303a' })
  return app
}

export function textureOf(resource: HTMLCanvasElement, resolution: number): Texture {
  return new Texture({ source: new CanvasSource({ resource, resolution }) })
}

export function frameOf({ source }: Texture, x: number, y: number, width: number, height: number): Texture {
  return new Texture({ source, frame: new Rectangle(x, y, width, height) })
}
