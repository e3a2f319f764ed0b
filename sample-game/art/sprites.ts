// The list of all pictures. A sprite's number is its first frame's; add to it for the others.

export interface Shape {
  /** In metres. It stands on the middle of its lower edge. */
  width: number
  height: number
  /** Its height in the atlas. */
  pixels: number
  frames: number
  /** How far the wind moves its top, in metres. */
  sway: number
}

const shape = (width: number, height: number, pixels: number, frames = 1, sway = 0): Shape => ({
  width,
  height,
  pixels,
  frames,
  sway,
})

export const SHAPES = {
  // Trees come first: see isTree.
  pine: shape(6, 12, 468, 2, 0.22),
  snowPine: shape(5, 9.5, 468, 1, 0.15),
  oak: shape(8, 9, 468, 2, 0.22),
  maple: shape(7, 8.6, 468, 1, 0.22),
  birch: shape(5, 9.5, 468, 1, 0.35),
  cherry: shape(7, 6.6, 386, 1, 0.2),
  beacon: shape(4.4, 7, 386, 2),
  /** Seen from the front, the back and the right: standing, then six steps. */
  hero: shape(1.5, 2.2, 222, 21),
  chop: shape(2.6, 2.5, 222, 3),
  /** Each animal stands, grazes, and takes two steps. */
  deer: shape(2.5, 2.6, 176, 4),
  bush: shape(2.8, 1.9, 152, 2, 0.06),
  boulder: shape(3.2, 2, 152, 2),
  flame: shape(2.4, 3.2, 152, 4),
  reed: shape(0.9, 1.5, 152, 1, 0.2),
  chest: shape(1.7, 1.6, 152, 2),
  sheep: shape(1.9, 1.35, 116, 4),
  fox: shape(2.1, 1.15, 116, 4),
  boat: shape(3.2, 0.9, 94),
  stump: shape(1.4, 0.9, 94),
  tuft: shape(0.9, 0.6, 94, 2, 0.1),
  flower: shape(0.8, 0.75, 94, 4, 0.1),
  fern: shape(1.4, 0.75, 94, 1, 0.05),
  glowcap: shape(1.1, 0.9, 94),
  glow: shape(2, 2, 74, 2),
  beam: shape(1, 8, 74),
  log: shape(0.9, 0.45, 46),
  heart: shape(0.6, 0.55, 46),
  leaf: shape(0.3, 0.3, 28),
  pointer: shape(0.7, 0.7, 56),
  // Saves hold these numbers, so new pictures go last.
  clod: shape(0.35, 0.3, 28),
  spade: shape(0.7, 1.5, 116),
  wisp: shape(1.3, 1.7, 116, 4),
  /** Two houses by day, then by night. */
  house: shape(8.4, 8, 330, 4),
  /** A whole hamlet from afar, by day and by night. */
  roofs: shape(52, 18, 130, 2),
  /** Two people from the side: each stands, and takes two steps. */
  folk: shape(1.2, 2.1, 150, 6),
}

export type SpriteName = keyof typeof SHAPES

/** By sprite number. */
export const FRAMES = (Object.keys(SHAPES) as SpriteName[]).flatMap((name) =>
  Array.from({ length: SHAPES[name].frames }, (_, frame) => ({ name, frame, ...SHAPES[name] })),
)

export const Sprite = Object.fromEntries(
  Object.keys(SHAPES).map((name) => [name, FRAMES.findIndex((frame) => frame.name === name)]),
) as Record<SpriteName, number>

export const isTree = (sprite: number): boolean => sprite <= Sprite.cherry

/** The share of a picture's height that lies below the point it stands on. */
export const FOOT = 0.05
