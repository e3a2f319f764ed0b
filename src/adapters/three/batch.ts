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

const MIRROR = /* @__PURE__ */ new Matrix4().makeScale(-1, 1, 1)

/** A part's geometry, and the matrix from that to the model. For mirrored instances its triangles run the other way round. */
function shapeOf(part: Mesh, hand: 1 | -1): [InstancedBufferGeometry, Matrix4] {
  const flat = 'isInstancedMesh' in part
  const [source, matrix] = flat ? [flatten(part), new Matrix4()] : [part.geometry, part.matrixWorld.clone()]
  const geometry = new InstancedBufferGeometry().copy(source as InstancedBufferGeometry)
  geometry.morphAttributes = {}
  const drawnBy = hand < 0 ? matrix.clone().premultiply(MIRROR) : matrix
  return [drawnBy.determinant() < 0 ? geometry.setIndex(indicesOf(source, drawnBy)) : geometry, matrix]
}

/** Draws a batch, in one call for each mesh of each level's model, or two if some instances are mirrored. The last model serves any further levels. */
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
  const cards = parts.flat().flatMap(({ geometry }) => impostors.get(geometry) ?? [])
  /** The levels that have their meshes. */
  const made = { plain: 0, mirrored: 0 }
  const meshFor = (part: Mesh, lod: number, hand: 1 | -1): RecordsMesh => {
    part.updateWorldMatrix(true, false)
    const [geometry, matrix] = shapeOf(part, hand)
    const impostor = impostors.get(part.geometry)
    const samplers = [backend.uniform(blankTexture()), backend.uniform(blankTexture())] as const
    const inputs = { up, instances: samplers[0], runs: samplers[1], wind: wind?.inputs, impostor, hand }
    const drawn = createRecordsMesh(view, textures, {
      geometry,
      look: part,
      dress: backend.plant({ ...inputs, part: matrix, partNormal: new Matrix3().getNormalMatrix(matrix) }),
      shared: buffers.instances,
      samplers,
      recordsFor: (viewer) => buffers.recordsFor(lod, viewer),
    })
    Object.assign(drawn.mesh, { castShadow: lod < shadows, layers: part.layers })
    drawn.mesh.renderOrder = part.renderOrder
    shown.add(drawn.mesh)
    return drawn
  }
  const addLevel = (lod: number, hand: 1 | -1): void => {
    for (const part of parts[Math.min(lod, parts.length - 1)]) meshes.push(meshFor(part, lod, hand))
  }
  const update = (): void => {
    buffers.update()
    wind?.update()
    for (let i = 0; i < cards.length; i++) cards[i].refresh()
    // A batch has no levels until its first cluster has come.
    for (; made.plain < buffers.levelCount; made.plain++) addLevel(made.plain, 1)
    for (; buffers.mirrors && made.mirrored < buffers.levelCount; made.mirrored++) addLevel(made.mirrored, -1)
    for (let i = 0; i < meshes.length; i++) meshes[i].dress(buffers.clips)
  }
  const shown = addShown(view, update, () => freeMeshes(meshes, textures))
  return shown
}
