// The game's own components. One game runs at a time, so they can be shared. Whoever adds one writes all its fields.
import { addComponent, type World } from 'bitecs'
import type { Vector } from 'nearlands'
import type { Region, Species } from '../land/region.js'

const numbers = (): number[] => []

export const Position = { x: numbers(), y: numbers(), z: numbers() }

/** A picture that stands on the ground. */
export const Look = {
  sprite: numbers(),
  scale: numbers(),
  /** 1 faces right, and -1 left. */
  facing: numbers(),
  /** Radians, clockwise about its foot. */
  tilt: numbers(),
  /** Metres above the ground. */
  lift: numbers(),
}

/** A region of the grid, and the handles of the trees that were taken out of its woods. */
export const Cell = { region: [] as Region[], felled: [] as number[][] }

export const Beacon = { index: numbers() }
export const Chest = { open: [] as boolean[] }
export const Glowcap = {}
/** A house, or the picture of a whole hamlet. Its sprite by day and by night. */
export const House = { day: numbers(), night: numbers() }
/** One of a hamlet's people, who is at `angle` on the way round its green. */
export const Folk = { greenX: numbers(), greenY: numbers(), angle: numbers(), coat: numbers() }
/** A tree that was touched by the axe, or its stump. `struckAt` is in game seconds. */
export const Tree = { hits: numbers(), struckAt: numbers() }
/** It keeps its heading and speed until `restless`, and follows the hero until `loyal`, both in game seconds. */
export const Animal = {
  species: [] as Species[],
  met: [] as boolean[],
  heading: numbers(),
  speed: numbers(),
  restless: numbers(),
  loyal: numbers(),
}
/** Something small that flies up for a moment. */
export const Spark = { x: numbers(), y: numbers(), rise: numbers(), gravity: numbers(), life: numbers() }

export function addLook(world: World, eid: number, sprite: number, scale = 1): void {
  addComponent(world, eid, Look)
  Look.sprite[eid] = sprite
  Look.scale[eid] = scale
  Look.facing[eid] = 1
  Look.tilt[eid] = Look.lift[eid] = 0
}

export function placeOf(eid: number, out: Vector = { x: 0, y: 0, z: 0 }): Vector {
  out.x = Position.x[eid]
  out.y = Position.y[eid]
  out.z = Position.z[eid]
  return out
}

export function moveTo(eid: number, { x, y, z }: Vector): void {
  Position.x[eid] = x
  Position.y[eid] = y
  Position.z[eid] = z
}

export const distanceTo = (eid: number, x: number, y: number): number =>
  Math.sqrt((Position.x[eid] - x) ** 2 + (Position.y[eid] - y) ** 2)
