// Textures and sprites, from whichever Pixi the address asks for. Only that one is downloaded.
import type { Sprite, Texture } from 'pixi.js'

export const version = new URLSearchParams(location.search).get('pixi') === '8' ? 8 : 7

/** Typed as Pixi 8: in all that the village uses, the two agree. */
export const pixi = (await (version === 8 ? import('./pixi8.js') : import('./pixi7.js'))) as typeof import('./pixi8.js')

/** Texels for each pixel of a drawing, so that it stays sharp on dense screens. */
export const SHARPNESS = 2

const [FRAME_WIDTH, FRAME_HEIGHT] = [48, 64]
let drawing: Promise<string> | undefined

/** The figure's frames, row by row, with a cloak of this colour. */
export async function loadFigure(cloak: string): Promise<Texture[]> {
  drawing ??= fetch('figure.svg').then((response) => response.text())
  const image = new Image()
  image.src = `data:image/svg+xml,${encodeURIComponent((await drawing).replaceAll('#d8432f', cloak))}`
  await image.decode()
  const [width, height] = [image.width * SHARPNESS, image.height * SHARPNESS]
  const canvas = Object.assign(document.createElement('canvas'), { width, height })
  canvas.getContext('2d')?.drawImage(image, 0, 0, width, height)
  const [sheet, frames] = [pixi.textureOf(canvas, SHARPNESS), [] as Texture[]]
  for (let y = 0; y < image.height; y += FRAME_HEIGHT)
    for (let x = 0; x < image.width; x += FRAME_WIDTH) frames.push(pixi.frameOf(sheet, x, y, FRAME_WIDTH, FRAME_HEIGHT))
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
