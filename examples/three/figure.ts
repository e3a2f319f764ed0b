// A figure that Rapier walks over the streamed ground, and that trunks and houses stop.
import RAPIER from '@dimforge/rapier3d-compat'
import { addEntity, type World } from 'bitecs'
import { addDetector, heightAt, progressOf, type Vector } from 'nearlands'
import { attachRapier } from 'nearlands/rapier'
import { bindObject } from 'nearlands/three'
import { BoxGeometry, CapsuleGeometry, ConeGeometry, Mesh, MeshLambertMaterial, SphereGeometry } from 'three'
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js'
import { coloured } from './coloured.js'

await RAPIER.init()
export const Position = { x: [] as number[], y: [] as number[], z: [] as number[] }
const HALF_HEIGHT = 0.85
/** The lakes lie at 0, and come up to its waist. */
const AFLOAT = 0

const WALKER = mergeGeometries([
  ...[-0.11, 0.11].map((x) => coloured(new CapsuleGeometry(0.09, 0.55).translate(x, -0.48, 0), '#3b3a4a')),
  ...[-0.3, 0.3].map((x) => coloured(new CapsuleGeometry(0.07, 0.42).rotateZ(x * 0.7).translate(x, 0.1, 0), '#b8382b')),
  coloured(new CapsuleGeometry(0.22, 0.36).translate(0, 0.12, 0), '#d4492f'),
  coloured(new BoxGeometry(0.34, 0.42, 0.2).translate(0, 0.18, 0.27), '#8a6a3a'),
  coloured(new SphereGeometry(0.16).translate(0, 0.64, 0), '#e8b98f'),
  coloured(new ConeGeometry(0.32, 0.2).translate(0, 0.82, 0), '#e5c76b'),
])

export function createFigure(world: World, start: Vector) {
  const figure = addEntity(world)
  const place = (): Vector => ({ x: Position.x[figure], y: Position.y[figure], z: Position.z[figure] })
  const moveTo = ({ x, y, z }: Vector): void => {
    Position.x[figure] = x
    Position.y[figure] = y
    Position.z[figure] = z
  }
  moveTo(start)
  const mesh = bindObject(world, figure, new Mesh(WALKER, new MeshLambertMaterial({ vertexColors: true })))
  mesh.castShadow = mesh.receiveShadow = true
  // #region colliders
  const physics = new RAPIER.World({ x: 0, y: -9.8, z: 0 })
  const detector = addDetector(world, { follow: figure, size: [80, 80], kinds: ['colliders'] })
  const standOn = (landscape: number): number =>
    attachRapier(world, physics, {
      rapier: RAPIER,
      landscape,
      plants: { pine: ({ scale }) => RAPIER.ColliderDesc.cylinder(4 * scale, 0.45 * scale) },
      props: { house: () => RAPIER.ColliderDesc.cuboid(4.2, 4, 3.2) },
    })
  // #endregion
  const body = physics.createRigidBody(RAPIER.RigidBodyDesc.kinematicPositionBased())
  const capsule = physics.createCollider(RAPIER.ColliderDesc.capsule(HALF_HEIGHT - 0.3, 0.3), body)
  const controller = physics.createCharacterController(0.03)
  let fall = 0
  let landed = false
  return {
    place,
    standOn,
    hasLanded: (): boolean => landed,
    /** It waits there until its ground has come. */
    putAt(point: Vector): void {
      moveTo(point)
      landed = false
    },
    walk(x: number, z: number, seconds: number): void {
      physics.step()
      const here = landed ? body.translation() : place()
      if (!landed) {
        here.y = Math.max((heightAt(world, here) || 0) + HALF_HEIGHT + 0.1, AFLOAT)
        body.setTranslation(here, true)
        landed = progressOf(world, detector).done
        moveTo(here)
        return
      }
      fall = controller.computedGrounded() || here.y <= AFLOAT ? 2 : fall + 20 * seconds
      const drop = Math.min(fall * seconds, here.y - AFLOAT)
      controller.computeColliderMovement(capsule, { x: x * seconds, y: -drop, z: z * seconds })
      const by = controller.computedMovement()
      // The controller trembles a little, which would keep the camera moving.
      if (x || z || Math.abs(by.y) > 0.01)
        body.setTranslation({ x: here.x + by.x, y: here.y + by.y, z: here.z + by.z }, true)
      moveTo(body.translation())
      if (x || z) mesh.rotation.set(-0.1, Math.atan2(-x, -z), Math.sin((here.x + here.z) * 1.7) * 0.07, 'YXZ')
      else mesh.rotation.set(0, mesh.rotation.y, 0)
    },
  }
}
