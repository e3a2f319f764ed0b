// The instances of a batch, as three.js would hold them.
import { query } from 'bitecs'
import { componentsOf, optionsOf } from 'nearlands'
import { Matrix4, Vector3 } from 'three'

export const BOX = [-2, -1, -0.5, 2, 3, 1]

export function matrixOf({ transforms, stride, origin }, slot, up) {
  const matrix = new Matrix4()
  if (stride === 16) matrix.fromArray(transforms, slot * 16)
  else {
    const [x, y, z, scale, turn] = transforms.subarray(slot * 5)
    matrix[up === 'z' ? 'makeRotationZ' : 'makeRotationY'](turn)
      .scale(new Vector3().setScalar(scale))
      .setPosition(x, y, z)
  }
  return matrix.premultiply(new Matrix4().makeTranslation(origin.x, origin.y, origin.z))
}

export function matricesOf(world, batch) {
  const { Cluster } = componentsOf(world)
  const sets = [...query(world, [Cluster])]
    .filter((eid) => Cluster.batch[eid] === batch)
    .map((eid) => Cluster.instances[eid])
  return sets.flatMap((set) =>
    Array.from(set.slots)
      .filter((slot) => slot >= 0)
      .map((slot) => matrixOf(set, slot, optionsOf(world).up)),
  )
}
