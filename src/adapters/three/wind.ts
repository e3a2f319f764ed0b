// Gusts are waves that drift over the land. They repeat as often as the records' origin jumps, so its jumps do not show.

import { MathUtils, Vector3, Vector4 } from 'three'
import type { GroundPoint, UpAxis } from '../../api/index.js'
import { checkFinite, checkOptions } from '../../util/checks.js'
import type { Backend, PlantInputs } from './backend.js'

/** It is read in each frame. */
export interface Wind {
  /** Where it blows to, along the ground. Its length does not matter. */
  direction: GroundPoint
  /** How far a gust takes a plant's top, as a share of its height. 0.1 is a breeze in grass. */
  strength: number
}

const REPEAT = 1024
/** Each wave's radians for one unit along both ground axes. */
export const GUST_WAVES = /* @__PURE__ */ [
  [17, 6],
  [-9, 23],
  [41, -34],
].map((wave) => wave.map((count) => (count * Math.PI * 2) / REPEAT))
/** In units, and in radians, a second. */
const GUST_SPEED = 9
const FLUTTER_SPEED = 2.6

export function createWind(backend: Backend, wind: Wind, up: UpAxis, height: number, now: () => number) {
  checkOptions('wind', wind, ['direction', 'strength'])
  const across = up === 'y' ? 'z' : 'y'
  checkFinite('wind.strength', wind.strength)
  for (const axis of ['x', across] as const) checkFinite(`wind.direction.${axis}`, wind.direction?.[axis])
  const inputs: NonNullable<PlantInputs['wind']> = {
    push: backend.uniform(new Vector3()),
    drift: backend.uniform(new Vector4(0, 0, 0, 1 / (height || 1))),
  }
  let time = now()
  const update = (): void => {
    const [push, drift] = [inputs.push.value, inputs.drift.value]
    const seconds = (now() - time) / 1000 || 0
    time += seconds * 1000
    push.set(wind.direction.x || 0, 0, 0)[across] = wind.direction[across] || 0
    push.normalize()
    drift.x = MathUtils.euclideanModulo(drift.x + push.x * GUST_SPEED * seconds, REPEAT)
    drift.y = MathUtils.euclideanModulo(drift.y + push[across] * GUST_SPEED * seconds, REPEAT)
    drift.z = (drift.z + FLUTTER_SPEED * seconds) % (Math.PI * 2)
    push.multiplyScalar(wind.strength || 0)
  }
  return { inputs, update }
}
