// A world's view in a three.js scene: its cameras, its bound objects, and all that it shows.

import { removeEntity, type World } from 'bitecs'
import {
  type Camera,
  type DirectionalLight,
  Group,
  type Object3D,
  type PointLight,
  type SpotLight,
  type Vector2,
} from 'three'
import { entitiesSeenBy, IdList, primaryViewer, type Vector, type Viewpoint } from '../../api/index.js'
import { checkFinite, checkOptions, refuse } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { checkLive, createTies, endAll, isCurrent, isShown, renew, type Ties, tie } from '../bound.js'
import type { Backend } from './backend.js'

/** `dispose` takes it out of the scene, and frees its buffers and textures. What you passed in stays yours. */
export interface Shown extends Group {
  dispose(): void
}

export interface Eye {
  readonly camera: Camera
  readonly light: DirectionalLight | SpotLight | PointLight | undefined
  readonly viewer: number
  readonly viewpoint: Viewpoint
}

export interface View {
  readonly world: World
  readonly renderer: { getSize(out: Vector2): Vector2; getPixelRatio(): number }
  readonly backend: Backend
  readonly group: Shown
  readonly eyes: Ties<Eye>
  readonly eyeList: Eye[]
  readonly objects: Ties<{ object: Object3D; offset: Vector }>
  readonly shown: { readonly group: Shown; readonly update: () => void }[]
}

const views = new WeakMap<World, View>()

export const viewOf = (world: World): View =>
  views.get(world) ?? misuse('this world has no three.js view. Call attachThree first')

export function createView(world: World, renderer: View['renderer'], backend: Backend): Shown {
  if (views.has(world)) misuse('this world has a three.js view already. Dispose of that first')
  const eyeList: Eye[] = []
  const view: View = {
    world,
    renderer,
    backend,
    group: Object.assign(new Group(), {
      dispose() {
        for (const { group } of [...view.shown]) group.dispose()
        endAll(view.objects)
        // After `resetWorld` the old ids are another game's.
        for (const { viewer } of [...eyeList]) if (isCurrent(view.eyes)) removeEntity(world, viewer)
        endAll(view.eyes)
        view.group.removeFromParent()
        if (views.get(world) === view) views.delete(world)
      },
    }),
    eyes: createTies(world, (eye) => eyeList.splice(eyeList.indexOf(eye), 1)),
    eyeList,
    objects: createTies(world, ({ object }) => object.removeFromParent()),
    shown: [],
  }
  views.set(world, view)
  return view.group
}

export function addShown(view: View, update: () => void, free: () => void): Shown {
  const group = Object.assign(new Group(), {
    dispose() {
      if (!view.shown.includes(entry)) return
      view.shown.splice(view.shown.indexOf(entry), 1)
      group.removeFromParent()
      free()
    },
  })
  const entry = { group, update }
  view.shown.push(entry)
  view.group.add(group)
  return group
}

/** A camera that was not added draws what the primary viewer sees. */
export function viewerOf({ eyeList }: View, camera: Camera): number | undefined {
  for (let i = 0; i < eyeList.length; i++) if (eyeList[i].camera === camera) return eyeList[i].viewer
  return undefined
}

/** Ties an object to an entity, and returns it. `syncObjects` writes its position and `visible`; it leaves the scene with the entity. */
export function bindObject<T extends Object3D>(
  world: World,
  eid: number,
  object: T,
  options: { offset?: Vector } = {},
): T {
  const { objects, group } = viewOf(world)
  checkOptions('bindObject', options, ['offset'])
  checkLive(world, eid)
  if (!object?.isObject3D) refuse('object', object, 'an Object3D')
  const { x = 0, y = 0, z = 0 } = options.offset ?? {}
  checkFinite('offset', x + y + z)
  tie(renew(objects), eid, { object, offset: { x, y, z } }, (earlier) => earlier.object !== object)
  if (!object.parent) group.add(object)
  return object
}

/** A system. Run it after `updateNearlands`, and before rendering. */
export function syncObjects<W extends World>(world: W): W {
  const { objects, shown, eyeList } = viewOf(world)
  const { position } = renew(objects).options
  const hasViewer = primaryViewer(world) !== undefined
  // What only a shadow camera or a second player sees is drawn too; three.js culls it for each camera.
  const others = eyeList.length > 1 && objects.byEntity.size > 0 ? seenByAny(world, eyeList) : undefined
  for (const [eid, things] of objects.byEntity) {
    for (const { object, offset } of things) {
      object.visible = isShown(objects, eid, hasViewer) || others?.[eid] === 1
      object.position.set(position.x[eid] + offset.x, position.y[eid] + offset.y, (position.z?.[eid] ?? 0) + offset.z)
    }
  }
  for (let i = shown.length - 1; i >= 0; i--) shown[i].update()
  return world
}

const seen = new IdList()
let marks = new Uint8Array(0)

function seenByAny(world: World, eyes: readonly Eye[]): Uint8Array {
  marks.fill(0)
  for (let v = 1; v < eyes.length; v++) {
    const { ids, count } = entitiesSeenBy(world, eyes[v].viewer, seen)
    for (let i = 0; i < count; i++) {
      if (ids[i] >= marks.length) marks = Uint8Array.from({ length: ids[i] * 2 + 1 }, (_, eid) => marks[eid] ?? 0)
      marks[ids[i]] = 1
    }
  }
  return marks
}
