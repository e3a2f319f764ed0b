// A click digs, and a drag with Shift paints.
import type { World } from 'bitecs'
import { addStamp, editLandscape, paintGround, raycastTerrain, type Vector } from 'nearlands'
import { MathUtils, Raycaster, Vector2 } from 'three'
import { camera } from './camera.js'

/** Where the pointer is on the ground, with a brush that looks as large near as far. */
function brushAt(world: World, { x, y }: MouseEvent) {
  const picker = new Raycaster()
  picker.setFromCamera(new Vector2((x / innerWidth) * 2 - 1, 1 - (y / innerHeight) * 2), camera)
  const hit = raycastTerrain(world, picker.ray.origin, picker.ray.direction)
  if (!hit) return undefined
  const radius = MathUtils.clamp(hit.distance / 10, 2.5, 40)
  const share = (point: Vector): number =>
    1 - MathUtils.smoothstep(Math.hypot(point.x - hit.x, point.z - hit.z), 0, radius)
  return { hit, radius, share, box: [hit.x - radius, 0, hit.z - radius, hit.x + radius, 0, hit.z + radius] }
}

export function addTools(world: World, ground: { land: number; soil: number }, say: (error: unknown) => void): void {
  const pressed = new Vector2()
  const paint = (event: PointerEvent): void => {
    const brush = event.buttons && event.shiftKey && brushAt(world, event)
    if (!brush) return
    // #region brush
    const { box, share, hit, radius } = brush
    paintGround(world, ground.soil, box, (rgba, point) => {
      rgba[0] = Math.max(rgba[0], share(point) * 500)
    }).catch(say)
    addStamp(world, ground.land, { points: [hit], width: radius, heights: 'keep', clear: ['grass'] })
    // #endregion
  }
  addEventListener('pointermove', paint)
  addEventListener('pointerdown', (event) => {
    pressed.set(event.x, event.y)
    paint(event)
  })
  addEventListener('click', (event) => {
    const brush = !event.shiftKey && pressed.distanceTo(new Vector2(event.x, event.y)) < 5 && brushAt(world, event)
    if (brush)
      editLandscape(
        world,
        ground.land,
        brush.box,
        (height, point) => height - brush.radius * 0.4 * brush.share(point),
      ).catch(say)
  })
}
