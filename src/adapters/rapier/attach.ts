import type { World } from 'bitecs'
import { attachColliders } from '../../api/colliders.js'
import { type Heightfield, optionsOf, type Plant, type Vector } from '../../api/index.js'
import { checkFunction, checkOptions, refuse, show } from '../../util/checks.js'
import { multiply, type Rotation, rotate, triangulate, uprightFor } from './shapes.js'

export interface RapierOptions {
  /** The game's own module, of any of Rapier's 3D builds. */
  rapier: { ColliderDesc: object }
  landscape: number
  /** By batch: a plant's `ColliderDesc`, centred on its foot and standing along y. Undefined gives it none. */
  plants?: Readonly<Record<string, (plant: Plant) => object | undefined>>
  /** Their name in a detector's `kinds` and in `after`. Default 'colliders'. */
  kind?: string
}

// What is used of Rapier. Its builds each declare their own classes, so none of those can stand here.
interface Desc {
  shape: unknown
  translation: Vector
  rotation: Rotation
}
interface Descs {
  heightfield(rows: number, columns: number, heights: Float32Array, scale: Vector): Desc
  trimesh(vertices: Float32Array, indices: Uint32Array): Desc
  cylinder: unknown
}
interface Collider {
  isValid(): boolean
  setShape(shape: unknown): void
  setTranslation(to: Vector): void
  parent(): { wakeUp(): void } | null
}
interface RapierWorld {
  /** Undefined once it was freed. */
  colliders: unknown
  createCollider(desc: Desc): Collider
  removeCollider(collider: Collider, wakeUp: boolean): void
  contactPairsWith(collider: Collider, visit: (other: Collider) => void): void
}

/**
 * Streams fixed colliders for a landscape and its plants into a Rapier world, around the detectors whose `kinds` name
 * them. Returns a new entity, and `removeEntity` takes them all out again.
 */
export function attachRapier(world: World, physics: { createCollider: unknown }, options: RapierOptions): number {
  checkOptions('attachRapier', options, ['rapier', 'landscape', 'plants', 'kind'])
  const { rapier, landscape, plants = {}, kind = 'colliders' } = options
  const [engine, descs, { up }] = [physics as RapierWorld, rapier?.ColliderDesc as Descs, optionsOf(world)]
  if (typeof engine?.createCollider !== 'function') refuse('physics', physics, 'a World of Rapier')
  if (!descs?.cylinder) refuse('rapier', rapier, "the module of one of Rapier's 3D builds")
  for (const [batch, describe] of Object.entries(plants)) checkFunction(`plants[${show(batch)}]`, describe)

  const isLive = (collider: Collider | undefined): collider is Collider => !!engine.colliders && !!collider?.isValid()
  // Rapier wakes only the body that a collider belongs to.
  const wakeThoseOn = (collider: Collider): void => {
    const others: Collider[] = []
    engine.contactPairsWith(collider, (other) => void others.push(other))
    for (const other of others) other?.parent()?.wakeUp()
  }
  const remove = (collider: Collider | undefined): undefined => {
    if (!isLive(collider)) return
    wakeThoseOn(collider)
    engine.removeCollider(collider, true)
  }
  const setGround = (old: Collider | undefined, ground: Heightfield): Collider | undefined => {
    const { rows, columns, heights, scale, holes, position, rotation } = ground
    const mesh = holes.length > 0 ? triangulate(ground) : undefined
    if (mesh?.[1].length === 0) return remove(old)
    const desc = mesh ? descs.trimesh(...mesh) : descs.heightfield(rows, columns, heights, scale)
    if (!isLive(old)) return engine.createCollider(Object.assign(desc, { translation: position, rotation }))
    // Rapier's queries find a new collider only after its next step, so the old one takes the new shape.
    wakeThoseOn(old)
    old.setShape(desc.shape)
    old.setTranslation(position)
    return old
  }
  const addPlant = (plant: Plant, batch: string): Collider | undefined => {
    const desc = plants[batch]({ ...plant }) as Desc | undefined
    if (!desc) return undefined
    if (!desc.shape) refuse(`the result of plants[${show(batch)}]`, desc, 'a ColliderDesc, or undefined')
    const upright = uprightFor(up, plant.turn)
    const { x, y, z } = rotate(upright, desc.translation)
    const translation = { x: plant.x + x, y: plant.y + y, z: plant.z + z }
    // The game may hand out one description again and again.
    return engine.createCollider(
      Object.assign(Object.create(desc), { translation, rotation: multiply(upright, desc.rotation) }),
    )
  }
  return attachColliders(world, { kind, landscape, batches: Object.keys(plants) }, { setGround, addPlant, remove })
}
