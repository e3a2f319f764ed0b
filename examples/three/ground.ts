// Draws terrain patches: one three.js mesh for each.
import type { World } from 'bitecs'
import { componentsOf, type Terrain } from 'nearlands'
import { BufferAttribute, BufferGeometry, DataTexture, LinearFilter, Mesh, MeshBasicMaterial } from 'three'

export class Ground extends Mesh<BufferGeometry, MeshBasicMaterial> {
  private readonly patch: number
  private uploaded = 0

  constructor(patch: number, { samples, spacing, origin }: Terrain, colours: Uint8ClampedArray) {
    const map = new DataTexture(colours, samples, samples)
    map.magFilter = map.minFilter = LinearFilter
    // From a vertex's x and z to the middle of its sample's texel.
    map.repeat.setScalar(1 / (samples * spacing))
    map.offset.setScalar(0.5 / samples)
    map.needsUpdate = true
    super(new BufferGeometry(), new MeshBasicMaterial({ map }))
    this.material.onBeforeCompile = (shader) => {
      shader.vertexShader = shader.vertexShader.replace('#include <uv_vertex>', 'vec2 uv = position.xz;\n$&')
    }
    this.patch = patch
    this.position.copy(origin)
    this.frustumCulled = false // lodMorph has done that
  }

  // #region upload
  update(world: World): void {
    const { TerrainPatch } = componentsOf(world)
    this.visible = TerrainPatch.visible[this.patch] === 1
    if (this.uploaded === TerrainPatch.version[this.patch]) return
    this.uploaded = TerrainPatch.version[this.patch]

    const { geometry } = this
    const { positions, indices, indexCount } = TerrainPatch.mesh[this.patch]
    if (geometry.index?.array === indices && geometry.attributes.position.array === positions) {
      geometry.index.needsUpdate = geometry.attributes.position.needsUpdate = true
    } else {
      // The mesh has outgrown its arrays, and three.js cannot resize a buffer.
      geometry.dispose()
      geometry.setAttribute('position', new BufferAttribute(positions, 3)).setIndex(new BufferAttribute(indices, 1))
    }
    geometry.setDrawRange(0, indexCount)
  }
  // #endregion

  destroy(): void {
    this.removeFromParent()
    this.geometry.dispose()
    this.material.map?.dispose()
    this.material.dispose()
  }
}
