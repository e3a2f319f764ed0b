import type { Sprite, Texture } from 'pixi.js'

/** In the map's pixels. A streamed object's position is the centre of its box; the figure's is its feet. */
export const Position = { x: [] as number[], y: [] as number[] }

/** Stands on the ground, and leans in the wind by up to `sway` radians. */
export const Prop = { sprite: [] as Sprite[], sway: [] as number[] }

/** Heads for its goal. `walk` writes where it faces, and how far it has come since it last stood still. */
export const Walker = {
  goalX: [] as number[],
  goalY: [] as number[],
  heading: [] as number[],
  walked: [] as number[],
}

/** How a walker looks: its sprite and its shadow, and the frames for both. */
export const Figure = { sprites: [] as Sprite[][], frames: [] as Texture[][] }
