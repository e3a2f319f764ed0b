import { removeEntity } from 'bitecs'
import { refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { type Context, wasReset } from './context.js'

/** bitECS's `entityExists` would be true for an entity of another world that shares the index. */
export const exists = ({ entities }: Context, eid: number): boolean => entities.has(eid)

export function checkEntity(context: Context, name: string, eid: number): void {
  if (!exists(context, eid))
    misuse(`${name} is ${show(eid)}, which is no entity of this world. Pass a live id from addEntity`)
}

export function refuseEntity(name: string, eid: number, makers: string): never {
  if (typeof eid !== 'number') refuse(name, eid, `an entity from ${makers}`)
  misuse(`entity ${eid} is no ${name} of this world. Pass a live id from ${makers}`)
}

/** Removes an entity, unless bitECS is doing that already, or its id now belongs to a new game after `resetWorld`. */
export function discard(context: Context, eid: number): void {
  if (eid !== context.removing && !wasReset(context)) removeEntity(context.world, eid)
}
