// What is used of Rapier. Its builds each declare their own classes, so none of those can stand here.

import type { Vector } from '../../api/index.js'
import type { Rotation } from './shapes.js'

export interface Desc {
  shape: unknown
  translation: Vector
  rotation: Rotation
  setDensity(density: number): Desc
}

export interface Rapier {
  ColliderDesc: {
    heightfield(rows: number, columns: number, heights: Float32Array, scale: Vector, flags: number): Desc
    trimesh(vertices: Float32Array, indices: Uint32Array, flags: number): Desc
    cylinder: unknown
  }
  HeightFieldFlags: { FIX_INTERNAL_EDGES: number }
  TriMeshFlags: { FIX_INTERNAL_EDGES: number; ORIENTED: number }
}

export interface Collider {
  isValid(): boolean
  isSensor(): boolean
  density(): number
  setShape(shape: unknown): void
  translation(): Vector
  setTranslation(to: Vector): void
  projectPoint(point: Vector, solid: boolean): { point: Vector } | null
  parent(): Body | null
}

export interface Body {
  readonly handle: number
  isValid(): boolean
  isDynamic(): boolean
  isFixed(): boolean
  isKinematic(): boolean
  isEnabled(): boolean
  setEnabled(enabled: boolean): void
  gravityScale(): number
  setGravityScale(scale: number, wakeUp: boolean): void
  translation(): Vector
  setTranslation(to: Vector, wakeUp: boolean): void
  nextTranslation(): Vector
  setNextKinematicTranslation(to: Vector): void
  numColliders(): number
  collider(i: number): Collider
  wakeUp(): void
}

export interface Engine {
  /** Undefined once it was freed. */
  colliders: { getAll(): Collider[] } | undefined
  bodies: { getAll(): Body[] }
  impulseJoints: {
    get(handle: number): { body1(): Body; body2(): Body }
    forEachJointHandleAttachedToRigidBody(body: number, visit: (joint: number) => void): void
  }
  timestep: number
  step(): void
  createCollider(desc: Desc): Collider
  removeCollider(collider: Collider, wakeUp: boolean): void
  contactPairsWith(collider: Collider, visit: (other: Collider) => void): void
  forEachActiveRigidBody(visit: (body: Body) => void): void
  propagateModifiedBodyPositionsToColliders(): void
}

/** The bodies whose colliders touch one, or nearly do. Rapier must not be called from inside its own loop. */
export function bodiesOn(engine: Engine, collider: Collider): Body[] {
  const others: Collider[] = []
  engine.contactPairsWith(collider, (other) => void others.push(other))
  return others.flatMap((other) => (other && bodyOf(other)) ?? [])
}

export const collidersOf = (body: Body): Collider[] =>
  Array.from({ length: body.numColliders() }, (_, i) => body.collider(i))

/** In a world that was restored from a snapshot, a collider without a body names the first one as its parent. */
export function bodyOf(collider: Collider): Body | undefined {
  const body = collider.parent()
  return body?.isValid() && (body.handle !== 0 || collidersOf(body).includes(collider)) ? body : undefined
}
