import type { World } from 'bitecs'
import { BufferGeometry, Color, Float32BufferAttribute, LineBasicMaterial, LineSegments } from 'three'
import { heightAt, optionsOf } from '../../api/index.js'
import { debugLines } from '../debug-lines.js'
import { addShown, type Shown, viewOf } from './view.js'

/** Outlines the tree's nodes, the detectors and the flags, on the ground and over all else, while it is visible. */
export function addDebugOverlay(world: World): Shown {
  const lines = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ vertexColors: true, transparent: true, depthTest: false, fog: false }),
  )
  const update = (): void => {
    if (!shown.visible) return
    const up = optionsOf(world).up === 'y' ? 1 : 2
    const [positions, colours]: number[][] = [[], []]
    for (const { points, colour, alpha } of debugLines(world)) {
      const rgb = new Color(colour).toArray()
      for (let at = 0; at < points.length; at += 3) {
        points[at + up] = heightAt(world, { x: points[at], y: points[at + 1], z: points[at + 2] }) || 0
        positions.push(points[at], points[at + 1], points[at + 2])
        colours.push(...rgb, alpha)
      }
    }
    lines.geometry.dispose()
    lines.geometry.setAttribute('position', new Float32BufferAttribute(positions, 3))
    lines.geometry.setAttribute('color', new Float32BufferAttribute(colours, 4))
  }
  const shown = addShown(viewOf(world), update, () => {
    lines.geometry.dispose()
    lines.material.dispose()
  })
  lines.frustumCulled = false
  return shown.add(lines)
}
