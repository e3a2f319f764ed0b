// Textures and sprites, from whichever Pixi the address asks for. Only that one is downloaded.
import type { Sprite, Texture } from 'pixi.js'

export const version = new URLSearchParams(location.search).get('pixi') === '8' ? 8 : 7

/** Typed as Pixi 8: in all that the village uses, the two agree. */
export const pixi = (await (version === 8 ? import('./pixi8.js') : import('./pixi7.js'))) as typeof import('./pixi8.js')

/** Texels for each pixel of a drawing, so that it stays sharp on dense screens. */
export const SHARPNESS = 2

export async function loadTexture(url: string): Promise<Texture> {
  const image = Object.assign(new Image(), { src: url })
  await image.decode()
  const [width, height] = [image.width * SHARPNESS, image.height * SHARPNESS]
  const canvas = Object.assign(document.createElement('canvas'), { width, height })
  canvas.getContext('2d')?.drawImage(image, 0, 0, width, height)
  return pixi.textureOf(canvas, SHARPNESS)
}

/** Cuts a sheet into frames, row by row. */
export function framesOf(sheet: Texture, width: number, height: number): Texture[] {
  const frames: Texture[] = []
  for (let y = 0; y + height <= sheet.height; y += height)
    for (let x = 0; x + width <= sheet.width; x += width) frames.push(pixi.frameOf(sheet, x, y, width, height))
  return frames
}

/** A sprite with its origin at its feet, which is where it is sorted. */
export function standing(texture: Texture): Sprite {
  const sprite = new pixi.Sprite(texture)
  sprite.anchor.set(0.5, 1)
  return sprite
}

/** The same picture, darkened and laid on the ground. */
export function shadowOf(texture: Texture): Sprite {
  const shadow = Object.assign(standing(texture), { tint: 0x10282c, alpha: 0.24 })
  shadow.skew.x = -1.05
  shadow.scale.y = 0.62
  return shadow
}
