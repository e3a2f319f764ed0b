// Display objects that follow entities. Both adapters run this code, each with its own backend.

import type { World } from 'bitecs'
import { optionsOf, primaryViewer, type Vector } from '../../api/index.js'
import { checkChoice, checkFinite, checkFunction, checkOptions, refuse } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { checkLive, createTies, endAll, renew, type Ties, tie } from '../bound.js'
import { debugLines } from '../debug-lines.js'
import type {
  Backend,
  BindOptions,
  Display,
  DisplayLayer,
  Pen,
  PixiOptions,
  Projection,
  Scene,
  SceneLayer,
} from './backend.js'
import { rank } from './backend.js'
import { isSeen, type Sight } from './floors.js'

export interface Binding<D> {
  readonly eid: number
  readonly display: D
  readonly offsetX: number
  readonly offsetY: number
  readonly fixedDepth: number | undefined
  /** A parallax layer's present shift. Such a display is not where its entity is, so culling does not hide it. */
  readonly shift?: { readonly x: number; readonly y: number }
}

export interface Stage<D extends Display> extends Sight {
  readonly backend: Backend<D>
  readonly scene: Scene<D>
  readonly project: Projection
  /** That is the game's own. */
  readonly isProjected: boolean
  readonly ties: Ties<D>
  /** A destroyed display stays in this list until the next sync. */
  readonly bindings: Binding<D>[]
  readonly bound: WeakSet<D>
  overlay: Pen<D> | undefined
  /** These run as the view is destroyed. */
  readonly onEnd: (() => void)[]
  /** The camera's work in each frame, and the tile maps'. */
  aimCamera?: () => void
  syncTiles?: () => void
}

const stages = new WeakMap<World, Stage<Display>>()
const DISPLAY_LAYERS: readonly DisplayLayer[] = ['ground', 'shadow', 'actor', 'overlay']
const point: Vector = { x: 0, y: 0, z: 0 }

const FROM_ABOVE: Record<string, Projection> = {
  z(place) {
    place.z = place.y
  },
  y(place) {
    place.y = place.z
  },
}

export const hasStage = (world: World): boolean => stages.has(world)

export function stageOf<D extends Display>(world: World): Stage<D> {
  const stage = stages.get(world) ?? misuse('this world has no Pixi view. Call attachPixi(world) first')
  renew(stage.ties)
  return stage as unknown as Stage<D>
}

export function attach<D extends Display>(backend: Backend<D>, world: World, options: PixiOptions = {}): D {
  const { up } = optionsOf(world)
  checkOptions('attachPixi', options, ['project'])
  const project = checkFunction('project', options.project ?? FROM_ABOVE[up])
  if (stages.has(world)) misuse('this world has a Pixi view already. Destroy that one first')
  const ties = createTies<D>(world, (display) => display.destroyed || backend.destroy(display))
  const scene = backend.createScene(() => {
    stages.delete(world)
    for (const end of stage.onEnd) end()
    endAll(ties)
    if (stage.overlay && !stage.overlay.display.destroyed) backend.destroy(stage.overlay.display)
  })
  const stage: Stage<D> = {
    backend,
    scene,
    project,
    ties,
    bindings: [],
    bound: new WeakSet(),
    overlay: undefined,
    isProjected: options.project !== undefined,
    onEnd: [],
    hasViewer: false,
    isFlat: false,
    floor: undefined,
  }
  stages.set(world, stage as unknown as Stage<Display>)
  return scene.view
}

export function bind<D extends Display>(world: World, eid: number, display: D, options: BindOptions = {}): void {
  const stage = stageOf<D>(world)
  checkLive(world, eid)
  checkOptions('bindDisplay', options, ['layer', 'offset', 'depth'])
  if (!stage.backend.isDisplay(display)) refuse('display', display, stage.backend.expected)
  if (display.destroyed || stage.bound.has(display))
    misuse(`the display for entity ${eid} is destroyed or bound already. Make a new one`)
  const layer = checkChoice('layer', options.layer ?? 'actor', DISPLAY_LAYERS)
  const offset = options.offset ?? { x: 0, y: 0 }
  if (offset.x === undefined && offset.y === undefined) refuse('offset', offset, 'an object with x and y')
  const binding: Binding<D> = {
    eid,
    display,
    offsetX: checkFinite('offset.x', offset.x ?? 0),
    offsetY: checkFinite('offset.y', offset.y ?? 0),
    fixedDepth: options.depth === undefined ? undefined : checkFinite('depth', options.depth),
  }
  addBinding(stage, binding, layer)
}

export function addBinding<D extends Display>(stage: Stage<D>, binding: Binding<D>, layer: SceneLayer): void {
  const { eid, display } = binding
  rank(display, layer)
  stage.bound.add(display)
  stage.bindings.push(binding)
  tie(stage.ties, eid, display, (other) => !other.destroyed)
  stage.scene.add(display, layer)
  place(stage, binding)
}

function place<D extends Display>(stage: Stage<D>, binding: Binding<D>): void {
  const { x, y, z } = stage.ties.options.position
  point.x = x[binding.eid]
  point.y = y[binding.eid]
  point.z = z ? z[binding.eid] : 0
  stage.project(point)
  // A position that is not set yet would give a depth that cannot be sorted.
  if (!Number.isFinite(point.x + point.y + point.z)) return
  const { shift } = binding
  binding.display.position.set(point.x + binding.offsetX + (shift?.x ?? 0), point.y + binding.offsetY + (shift?.y ?? 0))
  stage.scene.setDepth(binding.display, binding.fixedDepth ?? point.z + binding.offsetY)
}

function drawOverlay(world: World, pen: Pen<Display>, project: Projection): void {
  pen.clear()
  for (const { colour, alpha, points } of debugLines(world)) {
    const segments: number[] = []
    for (let at = 0; at < points.length; at += 3) {
      point.x = points[at]
      point.y = points[at + 1]
      point.z = points[at + 2]
      project(point)
      segments.push(point.x, point.y)
    }
    pen.stroke(segments, colour, alpha)
  }
}

/** Moves, sorts, shows and hides the bound displays, and draws the debug overlay. Run it after `updateNearlands`. */
export function syncDisplays<W extends World>(world: W): W {
  const stage = stageOf(world)
  const { bindings, overlay } = stage
  stage.aimCamera?.()
  const viewer = primaryViewer(world)
  stage.hasViewer = viewer !== undefined
  stage.isFlat = viewer !== undefined && stage.ties.components.Viewer.viewpoint[viewer]?.bounds[5] === Infinity
  stage.syncTiles?.()
  let kept = 0
  for (let i = 0; i < bindings.length; i++) {
    const binding = bindings[i]
    if (binding.display.destroyed) continue
    bindings[kept++] = binding
    binding.display.visible = isSeen(stage, binding.eid, binding.shift !== undefined)
    place(stage, binding)
  }
  bindings.length = kept
  if (overlay?.display.visible && !overlay.display.destroyed) drawOverlay(world, overlay, stage.project)
  return world
}

export function addOverlay<D extends Display>(world: World): D {
  const stage = stageOf<D>(world)
  if (stage.overlay && !stage.overlay.display.destroyed) return stage.overlay.display
  stage.overlay = stage.backend.createPen()
  rank(stage.overlay.display, 'overlay')
  stage.scene.add(stage.overlay.display, 'overlay')
  stage.scene.setDepth(stage.overlay.display, Number.MAX_SAFE_INTEGER)
  return stage.overlay.display
}
