// What a stamp may be, whether a call or a save gives it.

import { checkChoice, checkFinite, checkNames, checkPositive, refuse, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import type { StampRule } from './stamps.js'

const MOST_POINTS = 10_000
/** Of a coordinate, a height, a width or a falloff. */
const LARGEST = 1e12

export function checkPointCount(count: number, closed: boolean): void {
  if (count > MOST_POINTS)
    throw new NearlandsError('limit', `a stamp has ${count} points, more than ${MOST_POINTS}. Cut it into several`)
  if (count < (closed ? 3 : 1)) refuse('the number of points', count, closed ? '3 or more in an outline' : '1 or more')
}

export function checkMeasure(name: string, value: unknown, least = -Infinity): number {
  const number = checkFinite(name, value, least)
  return Math.abs(number) <= LARGEST ? number : refuse(name, value, `within ${LARGEST} of 0`)
}

export function checkStamp(rule: Omit<StampRule, 'points' | 'order'> & { points: readonly number[] }): void {
  const { points, width, falloff, closed, heights, clear, paint } = rule
  if (typeof closed !== 'boolean') refuse('closed', closed, 'true or false')
  if (!Array.isArray(points) || points.length % 3 !== 0) refuse('points', points, 'three numbers for each point')
  checkPointCount(points.length / 3, closed)
  for (const value of points) checkMeasure('a coordinate of points', value)
  checkMeasure('width', closed ? width : checkPositive('width', width), 0)
  checkMeasure('falloff', falloff, 0)
  checkChoice('heights', heights, ['level', 'lower', 'raise', 'keep'])
  if (clear !== true) checkNames('clear', clear)
  if (typeof paint !== 'object' || !paint || Array.isArray(paint))
    refuse('paint', paint, "an object with [r, g, b, a] under a ground texture's name")
  for (const [name, rgba] of Object.entries(paint)) {
    if (rgba?.length !== 4 || !Array.from(rgba).every((value) => Number.isFinite(value) && value >= 0 && value <= 255))
      refuse(`the paint of ${show(name)}`, rgba, 'four numbers from 0 to 255')
  }
}
