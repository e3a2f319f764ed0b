// A level from a glTF scene, as Blender exports it. Objects named "House", "House.001" and so on become props of one kind.
import type { World } from 'bitecs'
import { addObjects, addProps, type ObjectInput, type PropPose } from 'nearlands'
import { showBatch } from 'nearlands/three'
import { Box3, type Object3D } from 'three'
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js'

// #region level
function addKind(world: World, kind: string, example: Object3D): void {
  const model = example.clone()
  model.position.set(0, 0, 0)
  model.quaternion.identity()
  model.scale.setScalar(1)
  const { min, max } = new Box3().setFromObject(model)
  addProps<PropPose>(world, { kind, box: [...min, ...max], lodDistances: [2000], pose: ({ data }) => data })
  showBatch(world, kind, [model])
}

export async function loadLevel(world: World, url: string): Promise<void> {
  const { scene } = await new GLTFLoader().loadAsync(url)
  const kinds = new Set<string>()
  const objects: ObjectInput[] = []
  for (const node of scene.children) {
    if (!node.getObjectByProperty('isMesh', true)) continue
    // The loader takes the dots out of `node.name`.
    const key: string = node.userData.name
    const kind = key.replace(/\.\d+$/, '')
    if (!kinds.has(kind)) addKind(world, kind, node)
    kinds.add(kind)
    const data = { quaternion: node.quaternion.toArray(), scale: node.scale.toArray() }
    objects.push({ key, kind, ...node.position, data })
  }
  addObjects(world, objects)
}
// #endregion
