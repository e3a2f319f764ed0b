// A batch as textures. Each level's records have a header, and a texel for each run: the instances before it, its
// cluster's block, and its first slot. WebGL2 has no base instance, so the shader searches them for `gl_InstanceID`.

import type { World } from 'bitecs'
import { complain, contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { clustering } from '../features/clusters/clusters.js'
import { batchListsOf, cullOf } from '../features/clusters/draw-lists.js'
import type { Batch, ClusterState, Clusters, ViewerCull } from '../features/clusters/state.js'
import type { Sight } from '../kernels/clusters/tree-walk.js'
import { UNBOUNDED, upAxis } from '../kernels/spatial/axes.js'
import { refuse, show } from '../util/checks.js'
import {
  BLOCK_GRAIN,
  createInstanceTexture,
  emptyInstanceTexture,
  IDLE_PASSES,
  type InstanceTexture,
  keepCluster,
  releaseGone,
} from './instance-texture.js'
import {
  type BuffersOptions,
  createDrawRecords,
  type DrawRecords,
  mostRowsOf,
  reserveTexels,
  type TextureData,
  texel,
  writeTexel,
} from './texture-data.js'

const HEADER = 5
/** The origin is the eye rounded to this, which float32 holds exactly. */
const ORIGIN_GRAIN = 1024

interface Frame {
  version: number
  readonly levels: DrawRecords[]
}

/** What changes with the eye. */
function writeEye({ records, origin }: DrawRecords, { eye, fixed }: Sight, up: number): void {
  for (let axis = 0; axis < 3; axis++) texel[axis] = Math.round(eye[axis] / ORIGIN_GRAIN) * ORIGIN_GRAIN
  origin.x = texel[0]
  origin.y = texel[1]
  origin.z = texel[2]
  texel[3] = up
  writeTexel(records, 0)
  for (let axis = 0; axis < 3; axis++) texel[axis] = eye[axis] - texel[axis]
  texel[3] = fixed < 0 ? -1 : Math.sqrt(fixed)
  writeTexel(records, 1)
}

function writeLevel(records: TextureData, { layout, levels }: Batch, lod: number, runs: number): void {
  const { box, lodDistances } = layout
  for (let axis = 0; axis < 3; axis++) texel[axis] = (box[axis] + box[axis + 3]) / 2
  texel[3] = +levels.bySize
  writeTexel(records, 2)
  texel[0] = lod > 0 ? lodDistances[lod - 1] : 0
  texel[1] = Math.min(lodDistances[lod], UNBOUNDED)
  texel[2] = layout.lodFade
  texel[3] = layout.customStride
  writeTexel(records, 3)
  texel[0] = levels.steps[lod]
  texel[1] = lod + 1 < levels.steps.length ? levels.steps[lod + 1] : 0
  texel[2] = layout.layout === 'point' ? upAxis(layout.up) : 0
  texel[3] = runs
  writeTexel(records, 4)
}

/** What a WebGL2 renderer needs to draw a batch with `BATCH_GLSL`. No transform is copied in a frame. */
export class BatchBuffers {
  /** For `nearlandsInstances`. A cluster goes in when it is first in view. */
  readonly instances: TextureData
  /** How many levels the batch has; 0 until it has a cluster. */
  levelCount = 0
  /** Whether its levels fade. If not, `NEARLANDS_NO_DISCARD` changes nothing in the picture. */
  clips = false
  /** Whether an instance that was in view is mirrored. Its triangles then run the other way round. */
  mirrors = false
  private readonly world: World
  private readonly batch: string
  private readonly held: InstanceTexture
  /** The pass in which the texture last had to start afresh, and whether even that has once been too little. */
  private emptiedIn = -Infinity
  private reported = false
  private readonly frames = new WeakMap<ViewerCull, Frame>()
  private readonly nothing = createDrawRecords()

  constructor(world: World, batch: string, options: BuffersOptions = {}) {
    contextOf(world)
    this.held = createInstanceTexture(mostRowsOf(options))
    this.world = world
    this.batch =
      typeof batch === 'string' ? batch : refuse('batch', batch, 'the name that addCluster or addScatter got')
    this.instances = this.held.texture
  }

  /** Run it after `updateNearlands`. */
  update(): void {
    const { culls, batches, states } = use(contextOf(this.world), clustering)
    const batch = batches.get(this.batch)
    let changed = false
    this.levelCount = batch?.levels.steps.length ?? 0
    this.clips = batch !== undefined && batch.layout.lodFade > 0
    if (!batch) {
      if (this.held.blocks.size > 0) releaseGone(this.held, batch)
      return
    }
    for (let v = 0; v < culls.length; v++) {
      if (!this.frames.has(culls[v])) this.frames.set(culls[v], { version: 0, levels: [] })
      const { version, levels } = this.frames.get(culls[v]) as Frame
      changed ||= version !== culls[v].version
      while (levels.length < this.levelCount) levels.push(createDrawRecords())
      for (let lod = 0; lod < this.levelCount; lod++)
        writeEye(levels[lod], culls[v].sight, upAxis(contextOf(this.world).settings.up))
    }
    if (!changed) return
    this.held.pass++
    releaseGone(this.held, batch)
    // All blocks settle first, since one viewer's need may move a block that another draws.
    if (!this.keepClusters(culls, batch, states)) this.makeRoom(culls, batch, states)
    for (let v = 0; v < culls.length; v++) this.writeRuns(culls[v], batch, states)
    this.mirrors = this.held.mirrors
  }

  /** For `nearlandsRuns`, as of the last `update`. The default viewer is the primary one. */
  recordsFor(lod: number, viewer?: number): DrawRecords {
    const cull = cullOf(use(contextOf(this.world), clustering), viewer)
    return (cull && lod < this.levelCount ? this.frames.get(cull)?.levels[lod] : undefined) ?? this.nothing
  }

  /** Returns whether all that is drawn fits. */
  private keepClusters(culls: readonly ViewerCull[], batch: Batch, states: Clusters['states']): boolean {
    let fits = true
    for (let v = 0; v < culls.length; v++) {
      for (let lod = 0; lod < this.levelCount; lod++) {
        const { ids, count } = batchListsOf(culls[v], batch)[lod]
        for (let i = 0; i < count; i += 4)
          fits = keepCluster(this.held, states[ids[i]] as ClusterState, ids[i + 3]) && fits
      }
    }
    return fits
  }

  private makeRoom(culls: readonly ViewerCull[], batch: Batch, states: Clusters['states']): void {
    if (this.reported && this.held.pass - this.emptiedIn < IDLE_PASSES) return
    this.emptiedIn = this.held.pass
    emptyInstanceTexture(this.held)
    if (this.keepClusters(culls, batch, states) || this.reported) return
    this.reported = true
    const problem = `more of ${show(this.batch)} is in view than a texture of ${this.held.mostRows} rows holds, so some is not drawn`
    complain(contextOf(this.world), 'limit', `${problem}. Thin its far levels with lodKeep, or split the batch`)
  }

  private writeRuns(cull: ViewerCull, batch: Batch, states: Clusters['states']): void {
    const frame = this.frames.get(cull) as Frame
    frame.version = cull.version
    for (let lod = 0; lod < this.levelCount; lod++) {
      const { ids, count } = batchListsOf(cull, batch)[lod]
      const level = frame.levels[lod]
      reserveTexels(level.records, HEADER + count / 4)
      writeLevel(level.records, batch, lod, count / 4)
      level.count = texel[3] = 0
      for (let i = 0; i < count; i += 4) {
        const block = this.held.blocks.get(states[ids[i]] as ClusterState)
        texel[0] = level.count
        texel[1] = (block?.start ?? 0) / BLOCK_GRAIN
        texel[2] = ids[i + 1]
        writeTexel(level.records, HEADER + (i >> 2))
        level.count += block ? ids[i + 2] : 0
      }
    }
  }
}
