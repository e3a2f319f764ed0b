// The shape of the world, which the page and the worker both know.
export const CELL = 256

/** The river's x at each z. */
export const riverAt = (z: number): number => 170 * Math.sin(z / 420) + 60 * Math.sin(z / 170)
