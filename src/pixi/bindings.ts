// Display objects that follow entities. Both adapters run this code, each with its own backend.
import { addComponent, observe, onRemove, type World } from 'bitecs'
import { StreamState } from '../../components/stream-flag.js'
import type { Vector } from '../spatial/box.js'
import { checkChoice, checkFinite, checkFunction, checkOptions, refuse } from '../spatial/checks.js'
import { checkEntity } from '../world/entities.js'
import { inSet } from '../world/entity-set.js'
import { report, stateOf, states, type WorldState } from '../world/state.js'
import {
  type Backend,
  type BindOptions,
  type Display,
  LAYERS,
  type Pen,
  type PixiOptions,
  type Projection,
  type Scene,
} from './backend.js'
import { drawOverlay } from './overlay.js'

interface Binding<D> {
  readonly eid: number
  readonly display: D
  readonly offsetX: number
  readonly offsetY: number
  readonly fixedDepth: number | undefined
}

interface Stage<D extends Display> {
  readonly backend: Backend<D>
  readonly scene: Scene<D>
  readonly project: Projection
  /** By entity, and the same flat. A destroyed display stays in the flat list until the next sync. */
  readonly byEntity: Map<number, D[]>
  readonly bindings: Binding<D>[]
  readonly bound: WeakSet<D>
  overlay: Pen<D> | undefined
}

/** Marks an entity that has displays, so that bitECS tells of its removal. */
const Displayed = {}
const stages = new WeakMap<World, Stage<Display>>()
const point: Vector = { x: 0.5, y: 0.5, z: 0.5 }

const FROM_ABOVE: Record<string, Projection> = {
  z(place) {
    place.z = place.y
  },
  y(place) {
    place.y = place.z
  },
}

function stageOf<D extends Display>(world: World): Stage<D> {
  const stage = stages.get(world)
  if (stage) return stage as Stage<D>
  throw new Error('nearlands: this world has no Pixi view. Call attachPixi(world) first.')
}

function destroyDisplays(world: World, stage: Stage<Display>, eid: number): void {
  const displays = stage.byEntity.get(eid) ?? []
  stage.byEntity.delete(eid)
  for (const display of displays) {
    // This runs inside bitECS's removeEntity, which a throwing listener would leave half done.
    try {
      if (!display.destroyed) stage.backend.destroy(display)
    } catch (error) {
      const state = states.get(world)
      if (state) report(state, error)
      else console.error(error)
    }
  }
}

export function attach<D extends Display>(backend: Backend<D>, world: World, options: PixiOptions = {}): D {
  const { settings } = stateOf(world)
  checkOptions('attachPixi', options, ['project'])
  const project = checkFunction('project', options.project ?? FROM_ABOVE[settings.up])
  if (stages.has(world)) throw new Error('nearlands: this world has a Pixi view already. Destroy that one first.')
  const unobserve = observe(world, onRemove(Displayed), (eid: number) => destroyDisplays(world, stage, eid))
  const scene = backend.createScene(() => {
    unobserve()
    stages.delete(world)
    for (const eid of [...stage.byEntity.keys()]) destroyDisplays(world, stage, eid)
    if (stage.overlay && !stage.overlay.display.destroyed) backend.destroy(stage.overlay.display)
  })
  const stage: Stage<D> = {
    backend,
    scene,
    project,
    byEntity: new Map(),
    bindings: [],
    bound: new WeakSet(),
    overlay: undefined,
  }
  stages.set(world, stage)
  return scene.view
}

export function bind<D extends Display>(world: World, eid: number, display: D, options: BindOptions = {}): void {
  const state = stateOf(world)
  const stage = stageOf<D>(world)
  checkEntity(state, 'eid', eid)
  checkOptions('bindDisplay', options, ['layer', 'offset', 'depth'])
  if (!stage.backend.isDisplay(display)) refuse('display', display, stage.backend.expected)
  if (display.destroyed || stage.bound.has(display))
    throw new Error(`nearlands: the display for entity ${eid} is destroyed or bound already. Make a new one.`)
  const layer = checkChoice('layer', options.layer ?? 'actor', LAYERS)
  const offset = options.offset ?? { x: 0, y: 0 }
  if (offset.x === undefined && offset.y === undefined) refuse('offset', offset, 'an object with x and y')
  const binding: Binding<D> = {
    eid,
    display,
    offsetX: checkFinite('offset.x', offset.x ?? 0),
    offsetY: checkFinite('offset.y', offset.y ?? 0),
    fixedDepth: options.depth === undefined ? undefined : checkFinite('depth', options.depth),
  }
  stage.bound.add(display)
  stage.bindings.push(binding)
  stage.byEntity.set(eid, [...(stage.byEntity.get(eid) ?? []).filter((other) => !other.destroyed), display])
  addComponent(world, eid, Displayed)
  stage.scene.add(display, layer)
  place(state, stage, binding)
}

function place<D extends Display>({ settings }: WorldState, stage: Stage<D>, binding: Binding<D>): void {
  const { x, y, z } = settings.position
  point.x = x[binding.eid]
  point.y = y[binding.eid]
  point.z = z ? z[binding.eid] : 0
  stage.project(point)
  // A position that is not set yet would give a depth that cannot be sorted.
  if (!Number.isFinite(point.x + point.y + point.z)) return
  binding.display.position.set(point.x + binding.offsetX, point.y + binding.offsetY)
  stage.scene.setDepth(binding.display, binding.fixedDepth ?? point.z + binding.offsetY)
}

function isShown({ bounds, viewers, lives, components }: WorldState, eid: number): boolean {
  const culled = viewers.length > 0 && inSet(bounds.all, eid) && !inSet(bounds.tagged, eid)
  return !culled && !(lives[eid] && components.StreamFlag.state[eid] === StreamState.OutOfBounds)
}

/** Moves, sorts, shows and hides the bound displays, and draws the debug overlay. Run it after `updateNearlands`. */
export function syncDisplays<W extends World>(world: W): W {
  const state = stateOf(world)
  const stage = stageOf(world)
  const { bindings, overlay } = stage
  let kept = 0
  for (let i = 0; i < bindings.length; i++) {
    const binding = bindings[i]
    if (binding.display.destroyed) continue
    bindings[kept++] = binding
    binding.display.visible = isShown(state, binding.eid)
    place(state, stage, binding)
  }
  bindings.length = kept
  if (overlay?.display.visible && !overlay.display.destroyed) drawOverlay(state, overlay, stage.project)
  return world
}

export function addOverlay<D extends Display>(world: World): D {
  const stage = stageOf<D>(world)
  if (stage.overlay && !stage.overlay.display.destroyed) return stage.overlay.display
  stage.overlay = stage.backend.createPen()
  stage.scene.add(stage.overlay.display, 'overlay')
  stage.scene.setDepth(stage.overlay.display, Number.MAX_SAFE_INTEGER)
  return stage.overlay.display
}
