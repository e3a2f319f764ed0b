// A batch's instances in one texture. Each cluster has a block: two texels for its origin and its step, then only the
// slots that are multiples of that step, so a distant cluster takes little room.

import type { InstanceSet } from '../api/index.js'
import type { Batch, ClusterState } from '../features/clusters/state.js'
import { type InstanceLayout, isMirrored } from '../kernels/clusters/instance-layout.js'
import type { InstanceStore } from '../kernels/clusters/instance-store.js'
import { createTextureData, reserveTexels, type TextureData, texel, writeTexel } from './texture-data.js'

export interface Block {
  /** Its first texel, and the power of two that it has room for. */
  readonly start: number
  readonly size: number
  readonly step: number
  instances: InstanceSet | undefined
  version: number
  usedIn: number
}

export interface InstanceTexture {
  readonly texture: TextureData
  readonly blocks: Map<ClusterState, Block>
  /** By the logarithm of their size: the starts of blocks that are free. */
  readonly free: number[][]
  readonly mostRows: number
  top: number
  pass: number
  /** Whether it has ever held a mirrored instance. */
  mirrors: boolean
}

/** Blocks start at multiples of this, so that a float can name any of them. */
export const BLOCK_GRAIN = 16
export const INSTANCES_WIDTH = 2048
/** A block that this many updates have not drawn makes room before the texture grows. Past so many rows, any does. */
export const IDLE_PASSES = 600
const CROWDED_ROWS = 4096

export const createInstanceTexture = (mostRows: number): InstanceTexture => ({
  texture: createTextureData(INSTANCES_WIDTH, 16),
  blocks: new Map(),
  free: [],
  mostRows,
  top: 0,
  pass: 0,
  mirrors: false,
})

export const texelsOf = ({ stride, customStride }: InstanceLayout): number =>
  Math.ceil(stride / 4) + Math.ceil(customStride / 4)

function release({ blocks, free }: InstanceTexture, block: Block, cluster: ClusterState): void {
  free[Math.log2(block.size)].push(block.start)
  blocks.delete(cluster)
}

/** Lets go of the clusters that have left the batch, and so of their sets. */
export function releaseGone(held: InstanceTexture, batch: Batch | undefined): void {
  for (const cluster of held.blocks.keys())
    if (!batch || cluster.batch !== batch) release(held, held.blocks.get(cluster) as Block, cluster)
}

/** Returns -1 if the texture can hold no more. */
function allocate(held: InstanceTexture, size: number): number {
  const { texture, blocks, free } = held
  const rank = Math.log2(size)
  free[rank] ??= []
  if (free[rank].length === 0 && held.top + size > texture.width * texture.height) {
    const idle = texture.height > CROWDED_ROWS || texture.height === held.mostRows ? 0 : IDLE_PASSES
    for (const [cluster, block] of blocks) if (held.pass - block.usedIn > idle) release(held, block, cluster)
  }
  if (free[rank].length > 0) return free[rank].pop() as number
  if (held.top + size > held.mostRows * texture.width) return -1
  held.top += size
  reserveTexels(texture, held.top, held.mostRows)
  return held.top - size
}

function writeFloats(texture: TextureData, first: number, floats: Float32Array, slot: number, stride: number): number {
  let index = first
  for (let at = 0; at < stride; at += 4) {
    for (let k = 0; k < 4; k++) texel[k] = at + k < stride ? floats[slot * stride + at + k] : 0
    writeTexel(texture, index++)
  }
  return index
}

function writeBlock(
  texture: TextureData,
  { start, step }: Block,
  { layout, transforms, custom, slotCount }: InstanceStore,
): void {
  texel.set(layout.origin)
  texel[3] = step
  writeTexel(texture, start)
  // What float32 left of the origin.
  for (let axis = 0; axis < 3; axis++) texel[axis] = layout.origin[axis] - texel[axis]
  writeTexel(texture, start + 1)
  for (let slot = 0, index = start + 2; slot < slotCount; slot += step)
    index = writeFloats(
      texture,
      writeFloats(texture, index, transforms, slot, layout.stride),
      custom,
      slot,
      layout.customStride,
    )
}

/** Makes sure that the texture holds a cluster's slots at this step. It may move the cluster's block. False if it is full. */
export function keepCluster(held: InstanceTexture, cluster: ClusterState, step: number): boolean {
  const instances = cluster.instances as InstanceSet
  let block = held.blocks.get(cluster)
  const needed =
    2 + Math.ceil(instances.slotCount / Math.min(step, block?.step ?? step)) * texelsOf(instances.store.layout)
  if (!block || block.step > step || block.size < needed) {
    const size = Math.max(2 ** Math.ceil(Math.log2(needed)), BLOCK_GRAIN)
    if (block) release(held, block, cluster)
    block = {
      start: allocate(held, size),
      size,
      step: Math.min(step, block?.step ?? step),
      instances: undefined,
      version: 0,
      usedIn: 0,
    }
    if (block.start < 0) return false
    held.blocks.set(cluster, block)
  }
  block.usedIn = held.pass
  if (block.instances === instances && block.version === instances.version) return true
  block.instances = instances
  block.version = instances.version
  writeBlock(held.texture, block, instances.store)
  const { layout, transforms, slotCount } = instances.store
  for (let slot = 0; slot < slotCount && !held.mirrors; slot += block.step)
    held.mirrors = isMirrored(layout, transforms, slot * layout.stride)
  return true
}

/** Free blocks of one size are of no use for another, so a texture that is full starts afresh. */
export function emptyInstanceTexture(held: InstanceTexture): void {
  held.blocks.clear()
  held.free.length = held.top = 0
}
