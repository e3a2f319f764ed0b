import { $internal, type InternalWorld, observe, onAdd, onRemove } from 'bitecs'
import { refuse, show } from '../spatial/checks.js'
import type { WorldState } from './state.js'

type Observer = (eid: number) => void

/** `removed` runs inside bitECS's `removeEntity`, so it must run no game hook. */
export function watch(state: WorldState, component: object, added: Observer | undefined, removed: Observer): void {
  if (added) state.unobserve.push(observe(state.world, onAdd(component), added))
  state.unobserve.push(observe(state.world, onRemove(component), removed))
}

/** bitECS's `entityExists` would be true for an entity of another world that shares the index. */
export function exists({ world }: WorldState, eid: number): boolean {
  return (world as InternalWorld)[$internal].entityComponents.has(eid)
}

export function checkEntity(state: WorldState, name: string, eid: number): void {
  if (exists(state, eid)) return
  throw new Error(
    `nearlands: ${name} is ${show(eid)}, which is no entity of this world. Pass a live id from addEntity.`,
  )
}

export function recordOf<T extends { eid: number }>(list: readonly T[] | undefined, eid: number): T | undefined {
  if (list) for (let i = 0; i < list.length; i++) if (list[i].eid === eid) return list[i]
  return undefined
}

export function removeRecord<T extends { eid: number }>(list: T[], eid: number): void {
  const index = list.findIndex((record) => record.eid === eid)
  if (index >= 0) list.splice(index, 1)
}

export function refuseEntity(name: string, eid: number, verbs: string): never {
  if (typeof eid !== 'number') refuse(name, eid, `an entity from ${verbs}`)
  throw new Error(`nearlands: entity ${show(eid)} is no ${name} of this world. Pass a live id from ${verbs}.`)
}
