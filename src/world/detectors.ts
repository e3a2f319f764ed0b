import { addComponent, addEntity, type World } from 'bitecs'
import { DetectorShape } from '../../components/detector.js'
import { resetFields } from '../../components/store.js'
import { checkPoint, type Point } from '../spatial/box.js'
import { checkFinite, checkOptions, refuse } from '../spatial/checks.js'
import { checkEntity, recordOf, refuseEntity, removeRecord, watch } from './entities.js'
import { kindIndex } from './kinds.js'
import { tieToOwner, untie } from './owners.js'
import { spreadSize } from './rows.js'
import { stateOf, type WorldState } from './state.js'
import type { Size } from './types.js'
import { viewerOf } from './viewers.js'
import { createZone, type Zone } from './zone.js'
import { INPUT_COUNT, readZone } from './zone-update.js'

/** Give `at` or `follow` with `radius` or `size`; or give `viewer` alone. */
export interface DetectorOptions {
  at?: Point
  /** An entity with a position. The detector goes when it does. */
  follow?: number
  radius?: number
  /** A box's full extent. Two numbers lie along the ground, and leave the height unbounded. */
  size?: Size
  /** An entity from `addViewer`: the shape is what it sees. The detector goes when it does. */
  viewer?: number
  /** How much further an object must be to leave than to enter. Default: a tenth of the radius, or of half the longest side. */
  margin?: number
  offset?: Partial<Point>
  /** Stretches the shape to where it will be after this long. Default 0. */
  lookAheadMs?: number
  /** Default: all kinds. */
  kinds?: readonly string[]
  /** Higher loads first. Default 0. */
  priority?: number
}

const OPTIONS = ['at', 'follow', 'radius', 'size', 'viewer', 'margin', 'offset', 'lookAheadMs', 'kinds', 'priority']

function checkPlacement(state: WorldState, { at, follow, radius, size, viewer }: DetectorOptions): void {
  const places = +(at !== undefined) + +(follow !== undefined)
  const shapes = +(radius !== undefined) + +(size !== undefined)
  if (viewer === undefined ? places !== 1 || shapes !== 1 : places + shapes > 0) {
    throw new Error('nearlands: addDetector takes one of at and follow with one of radius and size, or else a viewer.')
  }
  if (at !== undefined) checkPoint('at', at)
  if (viewer !== undefined) viewerOf(state, viewer)
  if (follow === undefined) return
  checkEntity(state, 'follow', follow)
  const { x, y, z } = state.settings.position
  const place = [x[follow], y[follow], z ? z[follow] : 0]
  if (!place.every(Number.isFinite))
    refuse(`the position of entity ${follow}`, place, 'set before a detector follows it')
}

function maskOf(state: WorldState, kinds: readonly string[] | undefined): Uint8Array | undefined {
  if (kinds === undefined) return undefined
  if (!Array.isArray(kinds)) refuse('kinds', kinds, 'an array of names')
  const indices = kinds.map((kind) => kindIndex(state, kind))
  const mask = new Uint8Array(state.kinds.list.length)
  for (const index of indices) mask[index] = 1
  return mask
}

/** Returns a new entity. Write its `Detector` fields to move or resize it, and remove it like any other. */
export function addDetector(world: World, options: DetectorOptions): number {
  const state = stateOf(world)
  checkOptions('addDetector', options, OPTIONS)
  checkPlacement(state, options)
  const { at, follow, size, viewer } = options
  if (options.offset !== undefined) checkOptions('offset', options.offset, ['x', 'y', 'z'])
  const [sizeX, sizeY, sizeZ] = spreadSize(state, size ?? 0, Infinity)
  const fields = {
    shape: viewer !== undefined ? DetectorShape.View : size !== undefined ? DetectorShape.Box : DetectorShape.Sphere,
    x: at?.x ?? 0,
    y: at?.y ?? 0,
    z: at?.z ?? 0,
    offsetX: checkFinite('offset.x', options.offset?.x ?? 0),
    offsetY: checkFinite('offset.y', options.offset?.y ?? 0),
    offsetZ: checkFinite('offset.z', options.offset?.z ?? 0),
    radius: checkFinite('radius', options.radius ?? 0, 0),
    sizeX,
    sizeY,
    sizeZ,
    margin: checkFinite('margin', options.margin ?? 0, 0),
    lookAheadMs: checkFinite('lookAheadMs', options.lookAheadMs ?? 0, 0),
    priority: checkFinite('priority', options.priority ?? 0),
  }
  const kinds = maskOf(state, options.kinds)

  const { Detector } = state.components
  const eid = addEntity(world)
  addComponent(world, eid, Detector)
  for (const name of Object.keys(fields) as (keyof typeof fields)[]) Detector[name][eid] = fields[name]
  const zone = zoneOf(state, eid)
  zone.follow = follow ?? 0
  zone.viewer = viewer ?? 0
  zone.kinds = kinds
  if (options.margin === undefined) zone.defaultMargin = 0
  tieToOwner(state, eid, follow ?? viewer)
  readZone(state, zone)
  return eid
}

export function zoneOf(state: WorldState, eid: number): Zone {
  return recordOf(state.zones, eid) ?? refuseEntity('detector', eid, 'addDetector')
}

export function anyDetectorMarked({ zones, components }: WorldState): boolean {
  for (let i = 0; i < zones.length; i++) if (components.Detector.needsRefresh[zones[i].eid]) return true
  return false
}

export const inRefresh = (state: WorldState): boolean => state.refresh.running || anyDetectorMarked(state)

export function observeDetectors(state: WorldState): void {
  const { Detector } = state.components
  const added = (eid: number): void => {
    resetFields(Detector, eid)
    Detector.needsRefresh[eid] = 1
    state.zones.push(createZone(eid, INPUT_COUNT))
  }
  watch(state, Detector, added, (eid) => {
    removeRecord(state.zones, eid)
    untie(state, eid)
    state.refresh.dirty = true
  })
}
