// What all attachments to one Rapier world share: its origin, their colliders, and the bodies that wait for ground.

import type { World } from 'bitecs'
import type { Key, Plant, Vector } from '../../api/index.js'
import { type Body, bodiesOn, bodyOf, type Collider, type Desc, type Engine } from './engine.js'
import type { Rotation } from './shapes.js'

/** One of the three is there. A prop without a key has `key` undefined. */
export interface ColliderOwner {
  landscape?: number
  plant?: Plant
  key?: Key
}

export interface Space {
  readonly engine: Engine
  readonly up: 'y' | 'z'
  /** The place in the world of Rapier's 0, 0, 0. */
  origin: Vector
  /** The library's colliders, each with its exact place in the world. */
  readonly places: Map<Collider, Vector>
  /** Each tells whether a place on the ground needs its colliders, and lacks them. */
  readonly attachments: Set<{ lacksGround(u: number, v: number): boolean }>
  readonly waiting: Set<Body>
  /** How far the ground has risen under some bodies in this frame. */
  readonly rises: Map<Body, number>
}

/** A snapshot keeps no user data, so the library's colliders are known by this density. A fixed one has no use for it. */
export const OWN_DENSITY = 1.0009765625

export const owners = new WeakMap<object, { world: World; owner: ColliderOwner }>()

export const minus = (a: Vector, b: Vector): Vector => ({ x: a.x - b.x, y: a.y - b.y, z: a.z - b.z })

export const isLive = ({ engine }: Space, collider: Collider | undefined): collider is Collider =>
  !!engine.colliders && !!collider?.isValid()

export function addCollider(space: Space, desc: Desc, place: Vector, rotation: Rotation): Collider {
  // The game may hand out one description again and again.
  const own: Desc = Object.assign(Object.create(desc), { translation: minus(place, space.origin), rotation })
  const collider = space.engine.createCollider(own.setDensity(OWN_DENSITY))
  space.places.set(collider, place)
  return collider
}

/** Rapier wakes only the body that a collider belongs to. */
export function wakeThoseOn({ engine }: Space, collider: Collider): void {
  for (const body of bodiesOn(engine, collider)) body.wakeUp()
}

export function removeCollider(space: Space, collider: Collider): void {
  space.places.delete(collider)
  if (!isLive(space, collider)) return
  wakeThoseOn(space, collider)
  space.engine.removeCollider(collider, true)
}

/** A world that was restored from a snapshot holds the colliders that were streamed in then. */
export function removeStaleColliders(space: Space): void {
  for (const collider of space.engine.colliders?.getAll() ?? [])
    if (collider.density() === OWN_DENSITY && !bodyOf(collider) && !space.places.has(collider))
      removeCollider(space, collider)
}

/** Rapier's queries, such as a wheel's ray, see that a collider has moved only after a step; after two, if no time passes. */
function stepInNoTime(engine: Engine): void {
  const { timestep } = engine
  engine.timestep = 0
  engine.step()
  engine.step()
  engine.timestep = timestep
}

export function moveOrigin(space: Space, to: Vector): void {
  const { engine, places } = space
  const step = minus(to, space.origin)
  const bodies = engine.bodies.getAll()
  const goals = new Map(bodies.filter((body) => body.isKinematic()).map((body) => [body, body.nextTranslation()]))
  space.origin = to
  for (const body of bodies) body.setTranslation(minus(body.translation(), step), false)
  for (const collider of engine.colliders?.getAll() ?? []) {
    const place = places.get(collider)
    if (!bodyOf(collider)) collider.setTranslation(place ? minus(place, to) : minus(collider.translation(), step))
  }
  stepInNoTime(engine)
  for (const [body, goal] of goals) body.setNextKinematicTranslation(minus(goal, step))
}
