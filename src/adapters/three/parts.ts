// The meshes of a model, and their geometry.

import { BufferAttribute, BufferGeometry, type InstancedMesh, Matrix4, type Mesh, type Object3D } from 'three'
import { refuse } from '../../util/checks.js'

export function meshesIn(model: Object3D, name: string): Mesh[] {
  const meshes: Mesh[] = []
  if (model?.isObject3D)
    model.traverseVisible((part) => 'isMesh' in part && !('isBatchedMesh' in part) && meshes.push(part as Mesh))
  if (meshes.length === 0)
    refuse(name, model?.type ?? model, "a Mesh, or an Object3D with some, such as a glTF's scene")
  for (const mesh of meshes) mesh.updateWorldMatrix(true, false)
  return meshes
}

const LIMITS: [(part: Object3D) => unknown, string][] = [
  [
    (part) => ['isLine', 'isPoints', 'isSprite', 'isBatchedMesh'].some((is) => is in part),
    'is not drawn. Make it a Mesh',
  ],
  [(part) => 'isSkinnedMesh' in part, 'is drawn without its skeleton. Bake the pose into a Mesh'],
  [(part) => 'isLOD' in part, 'draws all its levels at once. Pass them as the models instead'],
  [(part) => (part as Mesh).morphTargetInfluences?.some(Boolean), 'is drawn without its morph targets. Bake them in'],
  [(part) => (part as InstancedMesh).instanceColor, 'is drawn without its instance colours. Use vertex colours'],
]

/** What of a model a batch cannot draw as three would. */
export function problemsOf(model: Object3D): string[] {
  const problems: string[] = []
  model.traverseVisible((part) => {
    for (const [applies, result] of LIMITS)
      if (applies(part)) problems.push(`the ${part.type} "${part.name}" ${result}`)
  })
  return problems
}

/** A mirrored part would be drawn inside out. */
export function indicesOf({ index, attributes }: BufferGeometry, matrix: Matrix4): number[] {
  const mirrored = matrix.determinant() < 0
  const order = Array.from({ length: (index ?? attributes.position).count }, (_, i) =>
    mirrored ? i + 2 - 2 * (i % 3) : i,
  )
  return index ? order.map((i) => index.getX(i)) : order
}

/** A part's geometry in the model's space, as floats, with every copy of an InstancedMesh. */
export function flatten(part: Mesh): BufferGeometry {
  const { geometry, matrixWorld } = part
  const copies = 'isInstancedMesh' in part ? (part as InstancedMesh) : undefined
  const matrices = Array.from({ length: copies?.count ?? 1 }, (_, i) =>
    (copies ? new Matrix4().fromArray(copies.instanceMatrix.array, i * 16) : new Matrix4()).premultiply(matrixWorld),
  )
  const vertices = geometry.attributes.position.count
  const [whole, views] = [new BufferGeometry(), matrices.map(() => new BufferGeometry())]
  for (const [name, attribute] of Object.entries(geometry.attributes)) {
    const { itemSize } = attribute
    const length = vertices * itemSize
    const floats = new Float32Array(length * matrices.length).map((_, at) =>
      attribute.getComponent(Math.floor(at / itemSize) % vertices, at % itemSize),
    )
    whole.setAttribute(name, new BufferAttribute(floats, itemSize))
    for (const [i, view] of views.entries())
      view.setAttribute(name, new BufferAttribute(floats.subarray(i * length, (i + 1) * length), itemSize))
  }
  const indices = matrices.map((matrix, i) => {
    views[i].applyMatrix4(matrix)
    return indicesOf(geometry, matrix).map((index) => index + i * vertices)
  })
  for (const [i, { length }] of indices.entries())
    for (const { start, count, materialIndex } of geometry.groups)
      whole.addGroup(start + i * length, count, materialIndex)
  return whole.setIndex(indices.flat())
}
