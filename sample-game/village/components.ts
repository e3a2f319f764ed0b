import type { Sprite, Texture } from 'pixi.js'

/** In the map's pixels. A streamed object's position is the centre of its box; the figure's is its feet. */
export const Position = { x: [] as number[], y: [] as number[] }

/** The ground that nobody can walk on: a rectangle in the map's pixels. */
export const Solid = { left: [] as number[], top: [] as number[], right: [] as number[], bottom: [] as number[] }

/** Leans in the wind, by up to `angle` radians. */
export const Sway = { sprite: [] as Sprite[], angle: [] as number[] }

/** Heads for its goal. `walk` writes where it faces, and how far it has come since it last stood still. */
export const Walker = {
  goalX: [] as number[],
  goalY: [] as number[],
  heading: [] as number[],
  walked: [] as number[],
}

/** How a walker looks: its sprite and its shadow, and the frames for both. */
export const Figure = { sprites: [] as Sprite[][], frames: [] as Texture[][] }
