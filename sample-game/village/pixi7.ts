// All that the village needs of Pixi 7. `pixi7` is this repository's alias for it: a game imports 'pixi.js'.
import { Application, BaseTexture, Rectangle, Texture } from 'pixi7'

export { addCamera, addDebugOverlay, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi-layers'
export { Sprite, Texture } from 'pixi7'

export async function createApp(view: HTMLCanvasElement, resolution: number): Promise<Application> {
  return new Application({
    view,
    resolution,
    autoDensity: true,
    autoStart: false,
    resizeTo: window,
    background: '#23303a',
  })
}

export function textureOf(canvas: HTMLCanvasElement, resolution: number): Texture {
  return new Texture(new BaseTexture(canvas, { resolution }))
}

export function frameOf({ baseTexture }: Texture, x: number, y: number, width: number, height: number): Texture {
  return new Texture(baseTexture, new Rectangle(x, y, width, height))
}
