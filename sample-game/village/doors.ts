// Every house opens on one room, which lies on a floor of its own.
import type { Point } from 'nearlands'
import { Position, TILE, Walker } from './components.js'
import { putAt } from './figures.js'

export const ROOM_FLOOR = 1
/** The room's doormat. */
const MAT = { x: 4.5 * TILE, y: 6.4 * TILE, z: ROOM_FLOOR }

export interface Doors {
  readonly outdoors: number
  readonly room: number
  /** The foot of each. */
  readonly places: Point[]
  /** Where the player comes out again. */
  outside: Point
}

export function useDoors(doors: Doors, player: number): void {
  const [x, y] = [Position.x[player], Position.y[player]]
  if (Position.z[player] === ROOM_FLOOR) {
    if (y > MAT.y + 20) putAt(player, doors.outside)
  } else if (Walker.goalY[player] < y - 1) {
    const door = doors.places.find((place) => Math.abs(place.x - x) < 30 && y > place.y && y < place.y + 6)
    if (door) doors.outside = { x: door.x, y: door.y + 22 }
    if (door) putAt(player, MAT)
  }
  Walker.map[player] = Position.z[player] === ROOM_FLOOR ? doors.room : doors.outdoors
}
