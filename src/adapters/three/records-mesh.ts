// A mesh that draws, for whichever camera is rendering, that viewer's records.

import { type Camera, type InstancedBufferGeometry, type IUniform, type Material, Mesh, type Texture } from 'three'
import type { Vector } from '../../api/index.js'
import type { DrawRecords, TextureData } from '../../gpu.js'
import type { Dress, Look } from './backend.js'
import { type Textures, textureFor } from './textures.js'
import { type View, viewerOf } from './view.js'

export interface Drawing {
  geometry: InstancedBufferGeometry
  look: Look
  dress: Dress
  /** The data that all viewers share, and the two uniforms. */
  shared: TextureData
  samplers: readonly [IUniform<Texture>, IUniform<Texture>]
  recordsFor(viewer: number | undefined): DrawRecords
  /** Sets the other uniforms, for records with this origin. */
  prepare?(origin: Vector): void
}

export interface RecordsMesh {
  readonly mesh: Mesh
  /** Makes its materials, and again if it must now discard pixels. */
  dress(clips: boolean): void
  free(): void
}

export function createRecordsMesh(view: View, textures: Textures, drawing: Drawing): RecordsMesh {
  const { geometry, shared, samplers } = drawing
  const mesh = new Mesh(geometry, [])
  const prepare = (camera: Camera): void => {
    const { records, count, origin } = drawing.recordsFor(viewerOf(view, camera))
    samplers[0].value = textureFor(view.backend, textures, shared)
    samplers[1].value = textureFor(view.backend, textures, records)
    geometry.instanceCount = count
    drawing.prepare?.(origin)
    mesh.matrixWorld.makeTranslation(origin.x, origin.y, origin.z)
    mesh.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, mesh.matrixWorld)
  }
  // WebGPURenderer draws the shadows in the middle of the first object that receives them.
  const cameras: Camera[] = []
  mesh.onBeforeRender = (_renderer, _scene, camera) => prepare(cameras[cameras.push(camera) - 1])
  mesh.onAfterRender = () => {
    cameras.pop()
    if (cameras.length > 0) prepare(cameras[cameras.length - 1])
  }
  mesh.onBeforeShadow = (_renderer, _object, _camera, shadowCamera) => prepare(shadowCamera)
  // Its geometry is not where it is drawn. raycastTerrain and raycastClusters know.
  mesh.raycast = () => undefined
  mesh.frustumCulled = false
  mesh.castShadow = mesh.receiveShadow = true
  let dressed: { materials: Material[]; clips: boolean } | undefined
  const undress = (): void => {
    for (const material of dressed?.materials ?? []) material.dispose()
  }
  return {
    mesh,
    dress(clips) {
      if (dressed && (dressed.clips || !clips)) return
      undress()
      dressed = { materials: drawing.dress(mesh, drawing.look, clips), clips }
    },
    free() {
      geometry.dispose()
      undress()
    },
  }
}

export function freeMeshes(meshes: readonly RecordsMesh[], textures: Textures): void {
  for (const mesh of meshes) mesh.free()
  for (const texture of textures.values()) texture.dispose()
}
