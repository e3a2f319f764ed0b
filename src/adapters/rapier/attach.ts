import type { World } from 'bitecs'
import { attachColliders } from '../../api/colliders.js'
import { type Heightfield, optionsOf, type Plant, type Prop, type Vector } from '../../api/index.js'
import { checkFinite, checkFunction, checkOptions, refuse, show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import type { Collider, Desc, Engine, Rapier } from './engine.js'
import { liftBodies, noteRises } from './lifting.js'
import { multiply, type Rotation, rotate, triangulate, uprightFor } from './shapes.js'
import type { ColliderOwner, Space } from './space.js'
import {
  addCollider,
  isLive,
  minus,
  moveOrigin,
  owners,
  removeCollider,
  removeStaleColliders,
  wakeThoseOn,
} from './space.js'
import { findWaiting, followBodies } from './waiting.js'

export interface RapierOptions<GroundDesc extends object = object> {
  /** The game's own module, of any of Rapier's 3D builds. */
  rapier: { ColliderDesc: { prototype: GroundDesc } }
  landscape: number
  /** By batch: a plant's `ColliderDesc`, centred on its foot and standing along y. Undefined gives it none. */
  plants?: Readonly<Record<string, (plant: Plant) => object | undefined>>
  /** By kind: a prop's `ColliderDesc`, in its model's own axes. It is placed and turned as the prop is, but not scaled. */
  props?: Readonly<Record<string, (prop: Prop) => object | undefined>>
  /** Sets the friction, groups or events of each piece of ground. */
  ground?: (desc: GroundDesc) => unknown
  /** The place in the world of Rapier's 0, 0, 0. Default 0, 0, 0. */
  origin?: Vector
  /** Their name in a detector's `kinds` and in `after`. Default 'colliders'. */
  kind?: string
}

const spaces = new WeakMap<Engine, Space>()
const spacesByEntity = new WeakMap<World, Map<number, Space>>()

function readOrigin(origin: Vector): Vector {
  const [x, y, z] = (['x', 'y', 'z'] as const).map((axis) => checkFinite(`${axis} of the origin`, origin?.[axis]))
  return { x, y, z }
}

function checkRapier(rapier: Rapier): void {
  if (!rapier?.ColliderDesc?.cylinder) refuse('rapier', rapier, "the module of one of Rapier's 3D builds")
  if (!rapier.HeightFieldFlags?.FIX_INTERNAL_EDGES || !rapier.TriMeshFlags?.FIX_INTERNAL_EDGES)
    misuse(
      'this version of Rapier lacks HeightFieldFlags, without which bodies bump on level ground. Use 0.13 or later',
    )
}

/** Attachments to one Rapier world share its origin. */
function spaceOf(engine: Engine, up: Space['up'], given: Vector | undefined): Space {
  const known = spaces.get(engine)
  const origin = readOrigin(given ?? known?.origin ?? { x: 0, y: 0, z: 0 })
  if (!known?.attachments.size)
    return { engine, up, origin, places: new Map(), attachments: new Set(), waiting: new Set(), rises: new Map() }
  if (Object.values(minus(origin, known.origin)).some((step) => step !== 0))
    refuse(
      'origin',
      Object.values(origin),
      `${show(Object.values(known.origin))}, as for this Rapier world's other colliders`,
    )
  return known
}

/**
 * Streams fixed colliders for a landscape, its plants and props into a Rapier world, around the detectors whose `kinds`
 * name them. Returns a new entity, and `removeEntity` takes them all out again.
 */
export function attachRapier<GroundDesc extends object>(
  world: World,
  physics: { createCollider: unknown },
  options: RapierOptions<GroundDesc>,
): number {
  checkOptions('attachRapier', options, ['rapier', 'landscape', 'plants', 'props', 'ground', 'origin', 'kind'])
  const { landscape, plants = {}, props = {}, kind = 'colliders' } = options
  const rapier = options.rapier as unknown as Rapier
  const { up } = optionsOf(world)
  if (typeof physics?.createCollider !== 'function') refuse('physics', physics, 'a World of Rapier')
  checkRapier(rapier)
  for (const [batch, describe] of Object.entries(plants)) checkFunction(`plants[${show(batch)}]`, describe)
  for (const [name, describe] of Object.entries(props)) checkFunction(`props[${show(name)}]`, describe)
  if (options.ground !== undefined) checkFunction('ground', options.ground)
  const space = spaceOf(physics as Engine, up, options.origin)
  const fields = new WeakMap<Collider, Heightfield>()

  function describeGround(field: Heightfield): Desc | undefined {
    const { ColliderDesc, HeightFieldFlags, TriMeshFlags } = rapier
    const { rows, columns, heights, scale, holes } = field
    if (holes.length === 0)
      return ColliderDesc.heightfield(rows, columns, heights, scale, HeightFieldFlags.FIX_INTERNAL_EDGES)
    const [vertices, indices] = triangulate(field)
    // Unless the mesh is oriented, Rapier's sweep for fast bodies stops a sliding box at each triangle.
    const flags = TriMeshFlags.FIX_INTERNAL_EDGES | TriMeshFlags.ORIENTED
    return indices.length > 0 ? ColliderDesc.trimesh(vertices, indices, flags) : undefined
  }

  function setGround(old: Collider | undefined, field: Heightfield): Collider | undefined {
    const desc = describeGround(field)
    if (!desc) {
      if (old) removeCollider(space, old)
      return undefined
    }
    if (!isLive(space, old)) {
      options.ground?.(desc as unknown as GroundDesc)
      const collider = addCollider(space, desc, field.position, field.rotation)
      owners.set(collider, { world, owner: { landscape } })
      fields.set(collider, field)
      return collider
    }
    // Rapier's queries find a new collider only after its next step, so the old one takes the new shape.
    wakeThoseOn(space, old)
    noteRises(space, fields.get(old) as Heightfield, field)
    old.setShape(desc.shape)
    old.setTranslation(minus(field.position, space.origin))
    space.places.set(old, field.position)
    fields.set(old, field)
    return old
  }

  function addThing(
    name: string,
    given: unknown,
    foot: Vector,
    turned: Rotation,
    owner: ColliderOwner,
  ): Collider | undefined {
    const desc = given as Desc | undefined
    if (!desc) return undefined
    if (!desc.shape) refuse(`the result of ${name}`, desc, 'a ColliderDesc, or undefined')
    const { x, y, z } = rotate(turned, desc.translation)
    const place = { x: foot.x + x, y: foot.y + y, z: foot.z + z }
    const collider = addCollider(space, desc, place, multiply(turned, desc.rotation))
    owners.set(collider, { world, owner })
    return collider
  }

  const attachment = attachColliders<Collider>(
    world,
    { kind, landscape, batches: Object.keys(plants), propKinds: Object.keys(props) },
    {
      setGround,
      addPlant: (plant, batch) =>
        addThing(`plants[${show(batch)}]`, plants[batch]({ ...plant }), plant, uprightFor(up, plant.turn), { plant }),
      addProp: (prop) =>
        addThing(`props[${show(prop.kind)}]`, props[prop.kind]({ ...prop }), prop, prop.quaternion, { key: prop.key }),
      remove: (collider) => removeCollider(space, collider),
      followBodies(hasLost) {
        liftBodies(space)
        followBodies(space, hasLost)
      },
      end() {
        space.attachments.delete(attachment)
        spacesByEntity.get(world)?.delete(attachment.eid)
        followBodies(space, false)
      },
    },
  )
  spaces.set(space.engine, space)
  spacesByEntity.set(world, (spacesByEntity.get(world) ?? new Map()).set(attachment.eid, space))
  space.attachments.add(attachment)
  removeStaleColliders(space)
  findWaiting(space)
  followBodies(space, true)
  return attachment.eid
}

/** Moves the origin of the Rapier world that `attachRapier` gave this entity for, and every body and collider with it. */
export function shiftOrigin(world: World, colliders: number, point: Vector): void {
  const space =
    spacesByEntity.get(world)?.get(colliders) ?? refuse('colliders', colliders, 'an entity from attachRapier')
  moveOrigin(space, readOrigin(point))
}

/** What a streamed collider stands for. Undefined for the game's own. */
export function ownerOfCollider(world: World, collider: object): ColliderOwner | undefined {
  const known = owners.get(collider)
  return known?.world === world ? { ...known.owner } : undefined
}
