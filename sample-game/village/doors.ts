// Every house opens on one room, which lies on a floor of its own.
import type { World } from 'bitecs'
import { addDetector, type Point } from 'nearlands'
import type { TileMap } from 'nearlands/formats'
import { Position, TILE, Walker } from './components.js'
import { addEntityAt, placeOf, putAt } from './figures.js'

export const ROOM_FLOOR = 1
/** The room's doormat. */
const MAT = { x: 4.5 * TILE, y: 6.4 * TILE, z: ROOM_FLOOR }

export interface Doors {
  readonly outdoors: number
  readonly room: number
  /** The foot of each. */
  readonly places: Point[]
  /** An entity that waits where the player comes out again. While the player is outdoors, it goes along. */
  readonly outside: number
}

/** A house's tile has the property `door`: how many pixels to the right of its middle that is. */
function findDoors({ objects }: TileMap): Point[] {
  const places: Point[] = []
  for (const { data } of objects) {
    const { door } = data.properties
    if (typeof door === 'number') places.push({ x: data.anchor.x + door, y: data.anchor.y })
  }
  return places
}

/** Both sides of a door stay loaded, so that neither is ever seen empty. */
export function createDoors(world: World, map: TileMap, outdoors: number, room: number, at: Point): Doors {
  const outside = addEntityAt(world, at)
  addDetector(world, { at: MAT, size: [20 * TILE, 20 * TILE, 0.5], margin: 0 })
  addDetector(world, { follow: outside, size: [innerWidth + 200, innerHeight + 200, 0.5], margin: 0 })
  return { outdoors, room, places: findDoors(map), outside }
}

export function useDoors(doors: Doors, player: number): void {
  const x = Position.x[player]
  const y = Position.y[player]
  if (Position.z[player] === ROOM_FLOOR) {
    if (y > MAT.y + 20) putAt(player, placeOf(doors.outside))
  } else {
    const isWalkingUp = Walker.goalY[player] < y - 1
    const door = doors.places.find((place) => Math.abs(place.x - x) < 22 && y > place.y && y < place.y + 6)
    if (door && isWalkingUp) {
      putAt(doors.outside, { x: door.x, y: door.y + 22 })
      putAt(player, MAT)
    } else putAt(doors.outside, { x, y })
  }
  Walker.map[player] = Position.z[player] === ROOM_FLOOR ? doors.room : doors.outdoors
}
