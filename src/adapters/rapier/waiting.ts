// A body whose ground is not loaded waits where it is, with its velocity, and goes on when the ground is back.

import type { Body } from './engine.js'
import type { Space } from './space.js'

/** A body that waits is disabled, and its gravity scale multiplied by this, so that it is known in a snapshot too. */
const MARK = 2 ** -80

const isMarked = (body: Body): boolean => {
  const scale = Math.abs(body.gravityScale())
  return !body.isEnabled() && scale < Math.sqrt(MARK) && scale > 0
}

function wouldFall({ origin, up, attachments }: Space, body: Body): boolean {
  const { x, y, z } = body.translation()
  const [u, v] = [origin.x + x, up === 'z' ? origin.y + y : origin.z + z]
  for (const attachment of attachments) if (attachment.lacksGround(u, v)) return true
  return false
}

/** A body, and the dynamic ones that joints tie to it. They wait together, since a disabled body's joints hold nothing. */
function groupOf({ engine: { impulseJoints } }: Space, body: Body): Body[] {
  const group = new Set([body])
  for (const member of group) {
    const joints: number[] = []
    impulseJoints.forEachJointHandleAttachedToRigidBody(member.handle, (joint) => void joints.push(joint))
    for (const joint of joints.map((handle) => impulseJoints.get(handle)))
      for (const other of [joint.body1(), joint.body2()]) if (other.isDynamic()) group.add(other)
  }
  return [...group]
}

const canFall = (body: Body): boolean => body.isDynamic() && body.isEnabled() && body.gravityScale() !== 0

function wait(space: Space, body: Body): void {
  if (!canFall(body)) return
  body.setGravityScale(body.gravityScale() * MARK, false)
  body.setEnabled(false)
  space.waiting.add(body)
}

function goOn(space: Space, body: Body): void {
  if (!space.waiting.delete(body)) return
  // The game may have given it another gravity scale meanwhile.
  if (Math.abs(body.gravityScale()) < Math.sqrt(MARK)) body.setGravityScale(body.gravityScale() / MARK, true)
  body.setEnabled(true)
}

/** For a world that was restored from a snapshot. */
export function findWaiting(space: Space): void {
  for (const body of space.engine.bodies.getAll()) if (isMarked(body)) space.waiting.add(body)
}

/** Only a body that is awake can have left its ground, unless some has gone. */
export function followBodies(space: Space, looksAtAll: boolean): void {
  const { engine, waiting } = space
  if (!engine.colliders) return
  for (const body of waiting) {
    if (!body.isValid()) waiting.delete(body)
    else if (body.isEnabled()) goOn(space, body)
    else if (!wouldFall(space, body)) {
      const group = groupOf(space, body)
      if (!group.some((member) => wouldFall(space, member))) for (const member of group) goOn(space, member)
    }
  }
  const bodies = looksAtAll ? engine.bodies.getAll() : []
  if (!looksAtAll) engine.forEachActiveRigidBody((body) => void (body && bodies.push(body)))
  for (const body of bodies)
    if (wouldFall(space, body) && canFall(body)) for (const member of groupOf(space, body)) wait(space, member)
}
