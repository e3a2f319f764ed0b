import type { World } from 'bitecs'
import { Box3, InstancedBufferGeometry, Matrix3, Matrix4, type Mesh, type Object3D } from 'three'
import { NearlandsError, optionsOf } from '../../api/index.js'
import { BatchBuffers } from '../../gpu.js'
import { checkLimit, checkOptions, refuse, show } from '../../util/checks.js'
import { impostors } from './impostor.js'
import { flatten, indicesOf, meshesIn, problemsOf } from './parts.js'
import { createRecordsMesh, freeMeshes, type RecordsMesh } from './records-mesh.js'
import { blankTexture, type Textures } from './textures.js'
import { addShown, type Shown, viewOf } from './view.js'
import { createWind, type Wind } from './wind.js'

export interface BatchOptions {
  /** How many of the levels cast shadows. Default all. */
  shadows?: number
  wind?: Wind
}

/** A part's geometry, and the matrix from that to the model. */
function shapeOf(part: Mesh): [InstancedBufferGeometry, Matrix4] {
  const flat = 'isInstancedMesh' in part
  const [source, matrix] = flat ? [flatten(part), new Matrix4()] : [part.geometry, part.matrixWorld.clone()]
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry)
  geometry.morphAttributes = {}
  return [matrix.determinant() < 0 ? geometry.setIndex(indicesOf(source, matrix)) : geometry, matrix]
}

/** Draws a batch, in one call for each mesh of each level's model. The last model serves any further levels. */
export function showBatch(world: World, batch: string, models: readonly Object3D[], options: BatchOptions = {}): Shown {
  const view = viewOf(world)
  const { backend } = view
  const { up, now, onError } = optionsOf(world)
  const buffers = new BatchBuffers(world, batch, { maxTextureSize: backend.maxTextureSize })
  if (!Array.isArray(models) || models.length === 0) refuse('models', models, 'an array with a model for each level')
  checkOptions('showBatch', options, ['shadows', 'wind'])
  const shadows = checkLimit('shadows', options.shadows ?? Infinity)
  const parts = models.map((model, lod) => meshesIn(model, `the model of level ${lod}`))
  const wind = options.wind && createWind(backend, options.wind, up, new Box3().setFromObject(models[0]).max[up], now)
  for (const problem of new Set(models.flatMap(problemsOf)))
    onError(new NearlandsError('misuse', `in a model of ${show(batch)}, ${problem}`), undefined)
  const textures: Textures = new Map()
  const meshes: RecordsMesh[] = []
  let levelCount = 0
  const meshFor = (part: Mesh, lod: number): RecordsMesh => {
    part.updateWorldMatrix(true, false)
    const [geometry, matrix] = shapeOf(part)
    const impostor = impostors.get(part.geometry)
    const samplers = [backend.uniform(blankTexture()), backend.uniform(blankTexture())] as const
    const inputs = { up, instances: samplers[0], runs: samplers[1], wind: wind?.inputs, impostor }
    const made = createRecordsMesh(view, textures, {
      geometry,
      look: part,
      dress: backend.plant({ ...inputs, part: matrix, partNormal: new Matrix3().getNormalMatrix(matrix) }),
      shared: buffers.instances,
      samplers,
      recordsFor: (viewer) => buffers.recordsFor(lod, viewer),
    })
    Object.assign(made.mesh, { castShadow: lod < shadows, layers: part.layers })
    made.mesh.renderOrder = part.renderOrder
    shown.add(made.mesh)
    return made
  }
  const update = (): void => {
    buffers.update()
    wind?.update()
    // A batch has no levels until its first cluster has come.
    for (; levelCount < buffers.levelCount; levelCount++)
      meshes.push(...parts[Math.min(levelCount, parts.length - 1)].map((part) => meshFor(part, levelCount)))
    for (let i = 0; i < meshes.length; i++) meshes[i].dress(buffers.clips)
  }
  const shown = addShown(view, update, () => freeMeshes(meshes, textures))
  return shown
}
