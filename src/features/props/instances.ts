// Giving the props that wait in a cell their instances.

import { clusterComponent } from '../../core/components.js'
import { report } from '../../core/context.js'
import { use } from '../../core/features.js'
import { addOwnEntity } from '../../core/tracking.js'
import { InstanceSet } from '../../kernels/clusters/instance-set.js'
import { placeIn } from '../../kernels/clusters/leaning.js'
import { createFullPose, type FullPose, readPose, writePose } from '../../kernels/clusters/pose.js'
import { fromGround, upAxis } from '../../kernels/spatial/axes.js'
import { isEmpty } from '../../kernels/spatial/rectangle.js'
import { withRoom } from '../../util/arrays.js'
import { detailOf, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { inSet } from '../../util/id-set.js'
import { readCluster } from '../clusters/clusters.js'
import type { ClusterState } from '../clusters/state.js'
import { describeObject, keyOf, requestOf } from '../objects/table.js'
import { dropCluster, dropInstances, freeCell, groundU, groundV, takeWaiting } from './cells.js'
import { carryEntity, checkInsideLand, groundOfProp, ownHeightOf, setDown } from './ground.js'
import { type Placing, type PropCell, type PropKind, UNSHOWN } from './state.js'

/** With more arrivals than this, a cell's set is made afresh. */
const MOST_ADDED = 48
const pose = /* @__PURE__ */ createFullPose()

/** Asks the game, and returns whether its answer is good. Of a kind's bad poses in one frame, the first is reported. */
export function askPose({ context, streaming }: Placing, kind: PropKind, index: number, out: FullPose): boolean {
  const object = kind.pose && describeObject(streaming.table, index)
  try {
    readPose(object && kind.pose ? kind.pose(object) : {}, upAxis(context.settings.up), out)
    return true
  } catch (cause) {
    if (kind.reportedIn === context.frame.number) return false
    kind.reportedIn = context.frame.number
    const name = object?.key === undefined ? `a prop of kind ${show(kind.record.name)}` : `the prop ${show(object.key)}`
    const error = new NearlandsError('misuse', `${name} has no pose, so it is not drawn: ${detailOf(cause)}`)
    report(context, Object.assign(error, { cause }), object)
    return false
  }
}

function isHidden({ streaming: { table, requests }, hiding }: Placing, index: number): boolean {
  return hiding.hidden.count > 0 && inSet(hiding.hidden, requests.eids[requestOf(table, index)])
}

/** All sets of a batch have one layout. */
function useMatrices(placing: Placing, kind: PropKind): void {
  kind.layout = 'matrix'
  for (const cell of placing.cells) {
    if (cell?.kind !== kind) continue
    dropInstances(placing, cell)
    dropCluster(placing, cell)
  }
}

/** The instances of some props, relative to the cell's middle. */
interface Built {
  readonly indices: number[]
  readonly transforms: Float32Array
}

/** Those that get no instance become unshown. Undefined if one needs another layout, or the game has changed the cell meanwhile. */
function buildProps(placing: Placing, cell: PropCell, members: readonly number[]): Built | undefined {
  const { kind, area } = cell
  const stride = kind.layout === 'point' ? 5 : 16
  const up = upAxis(placing.context.settings.up)
  const built: Built = { indices: [], transforms: new Float32Array(members.length * stride) }
  const isHere = (index: number): boolean => placing.cellIds[index] === cell.id && placing.cells[cell.id] === cell
  for (const index of members) {
    if (!isHere(index)) continue
    const ground = groundOfProp(placing, kind, index)
    if (Number.isNaN(ground)) checkInsideLand(placing, kind, index)
    else if (kind.land) carryEntity(placing, index, ground)
    if (Number.isNaN(ground) || isHidden(placing, index) || !askPose(placing, kind, index, pose)) {
      if (!isHere(index)) continue
      placing.handles[index] = UNSHOWN
      cell.unshown.add(index)
      continue
    }
    if (!pose.isPoint && stride === 5) {
      useMatrices(placing, kind)
      return undefined
    }
    const at = built.indices.length * stride
    const place = at + placeIn(stride)
    built.indices.push(index)
    writePose(pose, stride, built.transforms, at)
    built.transforms[place] = groundU(placing, index) - (area.left + area.right) / 2
    built.transforms[place + 3 - up] = groundV(placing, index) - (area.near + area.far) / 2
    built.transforms[place + up] = ground + ownHeightOf(placing, index)
  }
  return built.indices.every(isHere) ? built : undefined
}

function addInstances(placing: Placing, cell: PropCell, instances: InstanceSet, { indices, transforms }: Built): void {
  const { stride } = instances
  for (const [i, index] of indices.entries()) {
    const handle = instances.add(transforms.subarray(i * stride, (i + 1) * stride))
    cell.indices = withRoom(cell.indices, handle + 1)
    cell.indices[handle] = index
    placing.handles[index] = handle
  }
}

function showSet(placing: Placing, cell: PropCell, { indices, transforms }: Built): void {
  const { context, clusters, streaming } = placing
  const { kind, area } = cell
  const { up } = context.settings
  const instances = new InstanceSet({
    ...kind.levels,
    transforms: transforms.subarray(0, indices.length * (kind.layout === 'point' ? 5 : 16)),
    layout: kind.layout,
    box: kind.box,
    up,
    origin: fromGround(up, (area.left + area.right) / 2, (area.near + area.far) / 2, 0),
  })
  cell.instances = instances
  cell.indices = Int32Array.from(indices)
  for (let handle = 0; handle < indices.length; handle++) placing.handles[indices[handle]] = handle
  if (clusters.states[cell.cluster]?.source === cell) clusters.Cluster.instances[cell.cluster] = instances
  else
    cell.cluster = addOwnEntity(use(context, clusterComponent), { instances, owner: kind.eid, batch: kind.record.name })
  readCluster(clusters, cell.cluster)
  const cluster = clusters.states[cell.cluster] as ClusterState
  cluster.source = cell
  cluster.describe = (handle) => ({ key: keyOf(streaming.table, cell.indices[handle]) })
  // An observer of the new entity may have removed the props.
  if (placing.cells[cell.id] !== cell) dropCluster(placing, cell)
}

/** Does all that a cell has to do. */
export function updateCell(placing: Placing, cell: PropCell): void {
  const { kind } = cell
  if (!isEmpty(cell.moved)) setDown(placing, cell)
  if (cell.waiting.length > MOST_ADDED) dropInstances(placing, cell)
  kind.urgent.delete(cell)
  kind.due.delete(cell)
  if (cell.children || cell.count === 0) {
    if (cell.children) dropCluster(placing, cell)
    else freeCell(placing, cell)
    return
  }
  const members = takeWaiting(placing, cell)
  const built = buildProps(placing, cell, members)
  if (placing.cells[cell.id] !== cell) return
  if (!built) {
    cell.waiting.push(...members)
    kind.urgent.add(cell)
  } else if (cell.instances) addInstances(placing, cell, cell.instances, built)
  else if (built.indices.length > 0) showSet(placing, cell, built)
  else dropCluster(placing, cell)
}
