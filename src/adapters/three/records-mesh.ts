// A mesh that draws `nearlands/gpu`'s records: for each camera its own, in one instanced call.

import {
  type Camera,
  DataTexture,
  FloatType,
  type InstancedBufferGeometry,
  type IUniform,
  type Material,
  Mesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  RGBAFormat,
  type WebGLRenderer,
} from 'three'
import type { DrawRecords, TextureData } from '../../gpu.js'
import { type Patch, patched } from './materials.js'
import { type View, viewerOf } from './view.js'

export type Textures = Map<TextureData, DataTexture>

/** The texture for some data, with its changes queued for upload. */
export function textureFor(textures: Textures, source: TextureData, renderer: WebGLRenderer): DataTexture {
  const { data, width, height, changes } = source
  let texture = textures.get(source)
  if (texture?.image.data !== data) {
    texture?.dispose()
    texture = new DataTexture(data, width, height, RGBAFormat, FloatType)
    texture.needsUpdate = true
    textures.set(source, texture)
  }
  for (let i = 0; i < changes.count; i += 3)
    texture.addUpdateRange((changes.ids[i + 1] * width + changes.ids[i]) * 4, changes.ids[i + 2] * 4)
  if (changes.count > 0) texture.needsUpdate = true
  changes.count = 0
  // A new texture, or one whose context was lost, needs all of its data.
  if (!renderer.properties.has(texture)) texture.clearUpdateRanges()
  return texture
}

export interface Drawing {
  geometry: InstancedBufferGeometry
  material: Material | Material[]
  patch: Patch
  /** For the game's materials, if they need more than a shadow's does. */
  lit?: Patch
  /** The data that all viewers share, and the two uniforms. */
  shared: TextureData
  samplers: readonly [IUniform, IUniform]
  recordsFor(viewer: number | undefined): DrawRecords
}

export function createRecordsMesh(view: View, textures: Textures, drawing: Drawing): Mesh {
  const { geometry, material, patch, lit = patch, shared, samplers } = drawing
  const mesh = new Mesh(
    geometry,
    Array.isArray(material) ? material.map((one) => patched(one, lit)) : patched(material, lit),
  )
  const prepare = (renderer: WebGLRenderer, camera: Camera): void => {
    const { records, count, origin } = drawing.recordsFor(viewerOf(view, camera))
    samplers[0].value = textureFor(textures, shared, renderer)
    samplers[1].value = textureFor(textures, records, renderer)
    geometry.instanceCount = count
    mesh.matrixWorld.makeTranslation(origin.x, origin.y, origin.z)
    mesh.modelViewMatrix.multiplyMatrices(camera.matrixWorldInverse, mesh.matrixWorld)
  }
  mesh.customDepthMaterial = patched(new MeshDepthMaterial(), patch)
  mesh.customDistanceMaterial = patched(new MeshDistanceMaterial(), patch)
  mesh.onBeforeRender = (renderer, _scene, camera) => prepare(renderer, camera)
  mesh.onBeforeShadow = (renderer, _object, _camera, shadowCamera) => prepare(renderer, shadowCamera)
  // Its geometry is not where it is drawn. raycastTerrain and raycastClusters know.
  mesh.raycast = () => undefined
  mesh.frustumCulled = false
  mesh.castShadow = mesh.receiveShadow = true
  return mesh
}

export function freeMeshes(meshes: readonly Mesh[], textures: Textures): void {
  for (const mesh of meshes) {
    mesh.geometry.dispose()
    for (const material of [mesh.material, mesh.customDepthMaterial, mesh.customDistanceMaterial].flat())
      material?.dispose()
  }
  for (const texture of textures.values()) texture.dispose()
}
