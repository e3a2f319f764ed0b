import { createWorld } from 'bitecs'
import { addDetector, addObjects, attachNearlands, defineKind, redefineKind, updateNearlands } from 'nearlands'
import { bell } from './bell.js'

const world = attachNearlands(createWorld(), { position: { x: [], y: [] } })
// #region accept
defineKind(world, 'bell', bell)
import.meta.hot?.accept('./bell.js', (module) => {
  if (module) redefineKind(world, 'bell', module.bell)
})
// #endregion
addObjects(world, [{ key: 'bell', kind: 'bell', x: 0, y: 0 }])
addDetector(world, { at: { x: 0, y: 0 }, radius: 10 })
setInterval(() => updateNearlands(world), 16)
