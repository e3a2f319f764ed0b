import { existsSync, readFileSync } from 'node:fs'
import { Viewpoint } from 'nearlands'
import { createNoise2D } from 'simplex-noise'
import { Matrix4, PerspectiveCamera } from 'three'
import { seeded } from '../test/support/random.js'

export const WORLD = 10_000

/** Boxes on a WORLD-wide ground: four fifths in Gaussian clumps of different sizes, and the rest anywhere. */
export function clumpedBoxes(count: number): Float32Array {
  const random = seeded(count)
  const clumps = Array.from({ length: 200 }, () => [random() * WORLD, random() * WORLD, 40 + random() * 260])
  const boxes = new Float32Array(count * 6)
  for (let i = 0; i < count; i++) {
    const [clumpX, clumpY, spread] = clumps[random.int(clumps.length)]
    const [reach, angle] = [spread * Math.sqrt(-2 * Math.log(1 - random())), random() * 2 * Math.PI]
    const clumped = random() < 0.8
    // Quarters are exact in float32, so every library sees the very same boxes.
    const x = Math.round((clumped ? clumpX + reach * Math.cos(angle) : random() * WORLD) * 4) / 4
    const y = Math.round((clumped ? clumpY + reach * Math.sin(angle) : random() * WORLD) * 4) / 4
    const half = 1 + random.int(12) / 4
    boxes.set([x - half, y - half, 0, x + half, y + half, half * 4], i * 6)
  }
  return boxes
}

/** The same clumps on hills 200 high. Most boxes are 1 to 4 wide, one in a hundred over 40, and a few up to 400. */
export function mixedBoxes(count: number): Float64Array {
  const random = seeded(count + 1)
  const boxes = Float64Array.from(clumpedBoxes(count))
  for (let at = 0; at < boxes.length; at += 6) {
    const [x, y] = [(boxes[at] + boxes[at + 3]) / 2, (boxes[at + 1] + boxes[at + 4]) / 2]
    const half = Math.min(0.5 / (1 - random()) ** 0.8, 200)
    const ground = 100 * Math.sin(x / 700) * Math.cos(y / 500)
    boxes.set([x - half, y - half, ground, x + half, y + half, ground + half * 2], at)
  }
  return boxes
}

export interface View {
  camera: PerspectiveCamera
  matrix: Matrix4
  viewpoint: Viewpoint
}

export function viewFrom(eye: number[], target: number[], far: number): View {
  const camera = new PerspectiveCamera(60, 16 / 9, 1, far)
  camera.up.set(0, 0, 1)
  camera.position.fromArray(eye)
  camera.lookAt(target[0], target[1], target[2])
  camera.updateMatrixWorld()
  const matrix = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
  return { camera, matrix, viewpoint: new Viewpoint().set(matrix.elements, 1080) }
}

export const SAMPLES = 1025

export function loadHeights(): { heights: Float32Array; source: string } {
  const path = `${process.env.NEARLANDS_SAMPLES}/heightmaps/N44W072.hgt`
  const grid = (at: (x: number, y: number) => number): Float32Array =>
    new Float32Array(SAMPLES * SAMPLES).map((_, i) => at(i % SAMPLES, Math.floor(i / SAMPLES)))
  if (existsSync(path)) {
    const bytes = readFileSync(path)
    return { source: 'real', heights: grid((x, y) => bytes.readInt16BE(((y + 176) * 1201 + x + 176) * 2)) }
  }
  const noise = createNoise2D(seeded(1))
  const octaves = [0, 1, 2, 3, 4, 5, 6]
  return {
    source: 'generated',
    heights: grid((x, y) =>
      octaves.reduce((sum, o) => sum + noise(x / (256 >> o) + o, y / (256 >> o)) * 400 * 0.48 ** o, 0),
    ),
  }
}
