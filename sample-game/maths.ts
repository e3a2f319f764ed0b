import type { Point } from 'nearlands'

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most)

export const mix = (from: number, to: number, share: number): number => from + (to - from) * share

/** 0 up to `from` and 1 from `to` on, with a soft curve between. */
export function smoothstep(from: number, to: number, value: number): number {
  const share = clamp((value - from) / (to - from), 0, 1)
  return share * share * (3 - 2 * share)
}

/** Closes in on a target at the same pace at any frame rate. `rate` is in 1/s. */
export const ease = (value: number, target: number, rate: number, seconds: number): number =>
  mix(target, value, Math.exp(-rate * seconds))

/** Where a segment comes nearest to a place: its share of the way, and the gap from there. */
export function nearestOnSegment(from: Point, to: Point, place: Point): Point & { share: number; gap: number } {
  const east = to.x - from.x
  const north = to.y - from.y
  const share = clamp(((place.x - from.x) * east + (place.y - from.y) * north) / (east * east + north * north), 0, 1)
  const x = mix(from.x, to.x, share)
  const y = mix(from.y, to.y, share)
  return { x, y, share, gap: Math.hypot(place.x - x, place.y - y) }
}

export type Random = () => number

/** Numbers from 0 to 1, the same ones for the same whole numbers. */
export function randomFrom(...seeds: number[]): Random {
  const scramble = (value: number): number => {
    const mixed = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
    return again ^ (again >>> 16)
  }
  let counter = seeds.reduce((sum, seed) => scramble(sum + seed + 0x9e3779b9), 0)
  return () => {
    counter = (counter + 0x9e3779b9) | 0
    return (scramble(counter) >>> 0) / 2 ** 32
  }
}

export type Field = (x: number, y: number) => number
