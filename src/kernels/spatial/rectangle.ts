// A rectangle on the ground. It runs from left to right along x, and from near to far along the ground's other axis. Its
// edges belong to it.

import { UNBOUNDED } from './axes.js'

export interface Rectangle {
  readonly left: number
  readonly near: number
  readonly right: number
  readonly far: number
}

export const rectangle = (left: number, near: number, right: number, far: number): Rectangle => ({
  left,
  near,
  right,
  far,
})

export const EVERYWHERE = /* @__PURE__ */ rectangle(-UNBOUNDED, -UNBOUNDED, UNBOUNDED, UNBOUNDED)
/** It is empty, and `unite` with it changes nothing. */
export const NOWHERE = /* @__PURE__ */ rectangle(Infinity, Infinity, -Infinity, -Infinity)

export const rectangleAt = (u: number, v: number): Rectangle => rectangle(u, v, u, v)

export const isEmpty = ({ left, near, right, far }: Rectangle): boolean => left > right || near > far

export const contains = ({ left, near, right, far }: Rectangle, u: number, v: number): boolean =>
  u >= left && u <= right && v >= near && v <= far

export const touches = (a: Rectangle, b: Rectangle): boolean =>
  a.left <= b.right && a.near <= b.far && a.right >= b.left && a.far >= b.near

export const intersect = (a: Rectangle, b: Rectangle): Rectangle =>
  rectangle(Math.max(a.left, b.left), Math.max(a.near, b.near), Math.min(a.right, b.right), Math.min(a.far, b.far))

export const unite = (a: Rectangle, b: Rectangle): Rectangle =>
  rectangle(Math.min(a.left, b.left), Math.min(a.near, b.near), Math.max(a.right, b.right), Math.max(a.far, b.far))

export const grow = ({ left, near, right, far }: Rectangle, by: number): Rectangle =>
  rectangle(left - by, near - by, right + by, far + by)

export const shift = ({ left, near, right, far }: Rectangle, u: number, v: number): Rectangle =>
  rectangle(left + u, near + v, right + u, far + v)

/** The ground under a box. `across` is the ground's second axis. */
export const groundUnder = (box: ArrayLike<number>, across: number): Rectangle =>
  rectangle(box[0], box[across], box[3], box[across + 3])

/** The box over a rectangle, which reaches `height` up and down. */
export function boxOver({ left, near, right, far }: Rectangle, across: number, height: number): number[] {
  const box = [left, -height, -height, right, height, height]
  box[across] = near
  box[across + 3] = far
  return box
}
