import { type NumberArray, resized } from '../src/util/arrays.js'

/** The number of entities that a component's arrays hold at first. */
export const FIRST_CAPACITY = 256

export const floats = (): Float64Array => new Float64Array(FIRST_CAPACITY)

export const entities = (): Uint32Array => new Uint32Array(FIRST_CAPACITY)

export const bytes = (): Uint8Array => new Uint8Array(FIRST_CAPACITY)

/** Makes room for an entity in every typed field. Growth replaces the arrays. */
export function growStore(store: object, eid: number): void {
  const fields = store as Record<string, NumberArray | unknown[]>
  for (const name in fields) {
    const field = fields[name]
    // Filling the gap keeps a plain array dense, and so fast.
    if (Array.isArray(field)) while (field.length <= eid) field.push(undefined)
    // Doubling keeps the length a multiple of four, so that bytes can be read as words.
    else if (eid >= field.length) fields[name] = resized(field, 2 << (31 - Math.clz32(eid)))
  }
}

/** Clears what an earlier owner of a recycled id left behind. */
export function resetFields(store: object, eid: number): void {
  growStore(store, eid)
  for (const field of Object.values(store)) field[eid] = Array.isArray(field) ? undefined : 0
}
