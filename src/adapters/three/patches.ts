import type { World } from 'bitecs'
import { Box3, BufferAttribute, BufferGeometry, type Camera, type Material, Mesh, Sphere } from 'three'
import { componentsOf, optionsOf, patchesSeenBy, patchMesh, type Terrain, type TerrainMesh } from '../../api/index.js'
import { checkOptions } from '../../util/checks.js'
import { addShown, type Shown, viewerOf, viewOf } from './view.js'

interface Drawn {
  readonly object: Mesh
  readonly normals: ReturnType<Terrain['normals']>
  version: number
  seenIn: number
}

/** A patch's buffers outlast its leaving the view by this many frames. */
const KEPT_FRAMES = 120

function upload({ object: { geometry }, normals }: Drawn, { samples, spacing, up }: Terrain, mesh: TerrainMesh): void {
  const { positions, indices, vertexCount, indexCount } = mesh
  if (geometry.index?.array !== indices || geometry.attributes.position.array !== positions) {
    // The mesh has outgrown its arrays, and three.js cannot resize a buffer.
    geometry.dispose()
    geometry.setIndex(new BufferAttribute(indices, 1)).setAttribute('position', new BufferAttribute(positions, 3))
    geometry.setAttribute('normal', new BufferAttribute(new Float32Array(positions.length), 3))
  }
  const { position, normal } = geometry.attributes
  for (let at = 0; at < vertexCount * 3; at += 3) {
    const sample =
      Math.round(positions[at + (up === 'z' ? 1 : 2)] / spacing) * samples + Math.round(positions[at] / spacing)
    for (let axis = 0; axis < 3; axis++) normal.array[at + axis] = normals[sample * 3 + axis]
  }
  for (const attribute of [position, normal, geometry.index] as BufferAttribute[]) {
    attribute.clearUpdateRanges()
    attribute.addUpdateRange(0, attribute === geometry.index ? indexCount : vertexCount * 3)
    attribute.needsUpdate = true
  }
}

export function showPatchesWith(world: World, material: Material, colouring: object): Shown {
  const view = viewOf(world)
  checkOptions('showPatches', colouring, ['color', 'uniforms'])
  const own = view.backend.patch(material, optionsOf(world).up, colouring)
  const drawn = new Map<TerrainMesh, Drawn>()
  let frame = 0
  const add = (patch: number, terrain: Terrain, mesh: TerrainMesh): Drawn => {
    const object = new Mesh(new BufferGeometry(), own)
    object.position.set(terrain.origin.x, terrain.origin.y, terrain.origin.z)
    object.geometry.boundingSphere = new Box3()
      .setFromArray(terrain.box)
      .translate(object.position.clone().negate())
      .getBoundingSphere(new Sphere())
    object.castShadow = object.receiveShadow = true
    // A viewer with `detail` has a mesh of its own, which no other camera draws.
    const prepare = (camera: Camera): void =>
      object.geometry.setDrawRange(0, patchMesh(world, patch, viewerOf(view, camera)) === mesh ? mesh.indexCount : 0)
    object.onBeforeRender = (_renderer, _scene, camera) => prepare(camera)
    object.onBeforeShadow = (_renderer, _object, _camera, shadowCamera) => prepare(shadowCamera)
    shown.add(object)
    return { object, normals: terrain.normals(), version: -1, seenIn: 0 }
  }
  const drop = ({ object }: Drawn, mesh: TerrainMesh): void => {
    object.removeFromParent().geometry.dispose()
    drawn.delete(mesh)
  }
  const update = (): void => {
    const { TerrainPatch } = componentsOf(world)
    frame++
    for (const { viewer } of view.eyeList) {
      const { ids, count } = patchesSeenBy(world, viewer)
      for (let i = 0; i < count; i++) {
        const [terrain, mesh] = [TerrainPatch.terrain[ids[i]], patchMesh(world, ids[i], viewer)]
        const entry = drawn.get(mesh) ?? add(ids[i], terrain, mesh)
        drawn.set(mesh, entry)
        if (entry.version !== mesh.version) upload(entry, terrain, mesh)
        entry.version = mesh.version
        entry.seenIn = frame
      }
    }
    for (const [mesh, entry] of drawn) {
      entry.object.visible = entry.seenIn === frame
      if (frame - entry.seenIn > KEPT_FRAMES) drop(entry, mesh)
    }
  }
  const shown = addShown(view, update, () => {
    drawn.forEach(drop)
    own.dispose()
  })
  return shown
}
