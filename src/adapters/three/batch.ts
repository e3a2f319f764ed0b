import type { World } from 'bitecs'
import { InstancedBufferGeometry, Matrix3, type Mesh, type Object3D } from 'three'
import { BATCH_GLSL, BatchBuffers } from '../../gpu.js'
import { refuse } from '../../util/checks.js'
import { createRecordsMesh, freeMeshes, type Textures } from './records-mesh.js'
import { addShown, type Shown, viewOf } from './view.js'

const DECLARATIONS = `${BATCH_GLSL.vertex}
uniform mat4 nearlandsPart;
uniform mat3 nearlandsPartNormal;`

const MAIN = `
NearlandsInstance nearlands = nearlandsInstance();
mat3 nearlandsBasis = nearlands.basis;
vec3 nearlandsPosition = nearlandsBasis * (nearlandsPart * vec4(position, 1.0)).xyz + nearlands.position;
// The cofactors turn a normal rightly under any scale.
vec3 nearlandsNormal = mat3(cross(nearlandsBasis[1], nearlandsBasis[2]), cross(nearlandsBasis[2], nearlandsBasis[0]),
  cross(nearlandsBasis[0], nearlandsBasis[1])) * (nearlandsPartNormal * normal);
vec3 position = nearlandsPosition;
vec3 normal = nearlandsNormal;
#ifdef USE_TANGENT
vec4 nearlandsTangent = vec4(nearlandsBasis * mat3(nearlandsPart) * tangent.xyz, tangent.w);
vec4 tangent = nearlandsTangent;
#endif`

function meshesIn(model: Object3D, lod: number): Mesh[] {
  const meshes: Mesh[] = []
  if (model?.isObject3D) model.traverseVisible((part) => 'isMesh' in part && meshes.push(part as Mesh))
  return meshes.length > 0
    ? meshes
    : refuse(
        `the model of level ${lod}`,
        model?.type ?? model,
        "a Mesh, or an Object3D with some, such as a glTF's scene",
      )
}

function geometryOf({ geometry, matrixWorld }: Mesh): InstancedBufferGeometry {
  const copy = new InstancedBufferGeometry().copy(geometry as InstancedBufferGeometry)
  if (matrixWorld.determinant() >= 0) return copy
  // A mirrored part would be drawn inside out.
  const { index, attributes } = copy
  const turned = Array.from({ length: (index ?? attributes.position).count }, (_, i) => i + 2 - 2 * (i % 3))
  return copy.setIndex(index ? turned.map((i) => index.getX(i)) : turned)
}

/** Draws a batch, in one call for each mesh of each level's model. The last model serves any further levels. */
export function showBatch(world: World, batch: string, models: readonly Object3D[]): Shown {
  const view = viewOf(world)
  const buffers = new BatchBuffers(world, batch)
  if (!Array.isArray(models) || models.length === 0) refuse('models', models, 'an array with a model for each level')
  const parts = models.map(meshesIn)
  const textures: Textures = new Map()
  const meshes: Mesh[] = []
  let levelCount = 0
  const meshFor = (part: Mesh, lod: number): Mesh => {
    part.updateWorldMatrix(true, false)
    const samplers = [{ value: null }, { value: null }] as const
    const uniforms = {
      nearlandsInstances: samplers[0],
      nearlandsRuns: samplers[1],
      nearlandsPart: { value: part.matrixWorld.clone() },
      nearlandsPartNormal: { value: new Matrix3().getNormalMatrix(part.matrixWorld) },
    }
    return createRecordsMesh(view, textures, {
      geometry: geometryOf(part),
      material: part.material,
      patch: { vertex: [DECLARATIONS, MAIN], fragment: [BATCH_GLSL.fragment, 'nearlandsClipInstance();'], uniforms },
      shared: buffers.instances,
      samplers,
      recordsFor: (viewer) => buffers.recordsFor(lod, viewer),
    })
  }
  const update = (): void => {
    buffers.update()
    // A batch has no levels until its first cluster has come.
    for (; levelCount < buffers.levelCount; levelCount++) {
      meshes.push(...parts[Math.min(levelCount, parts.length - 1)].map((part) => meshFor(part, levelCount)))
      shown.add(...meshes)
    }
  }
  const shown = addShown(view, update, () => freeMeshes(meshes, textures))
  return shown
}
