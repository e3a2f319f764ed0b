/** A place, the height of the ground there, and its rise for one unit along each ground axis. */
export interface Foot {
  u: number
  v: number
  height: number
  slopeU: number
  slopeV: number
}
