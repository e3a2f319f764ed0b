import { mixColours, palette } from '../palette.js'
import { type Brush, lit, type Painter, shaded } from './brush.js'

const { stone, slate, wood, bark, timber, gold, amber, red, cream, ink, grass, meadow, shallows, water, blossom } =
  palette

function logEnd(brush: Brush, x: number, y: number, radiusX: number, radiusY: number): void {
  for (const [colour, size] of [
    [timber, 1],
    [shaded(timber, 0.2), 0.62],
    [timber, 0.45],
    [shaded(timber, 0.2), 0.15],
  ] as const)
    brush.oval(colour, x, y, radiusX * size, radiusY * size)
}

function fading(gradient: CanvasGradient, colour: string): CanvasGradient {
  for (const [at, alpha] of [
    [0, 'e0'],
    [0.4, '60'],
    [1, '00'],
  ] as const)
    gradient.addColorStop(at, colour + alpha)
  return gradient
}

export const things = {
  boulder(brush, frame) {
    const rock = (x: number, size: number): void => {
      const at = (...points: number[]): number[] => points.map((value, i) => (i % 2 ? value * size : x + value * size))
      brush.shape(
        mixColours(slate, stone, 0.25),
        ...at(-1, 0, -0.9, 0.7, -0.4, 1.3, 0.4, 1.35, 0.95, 0.7, 1.05, 0, 0.1, -0.07),
      )
      brush.shape(stone, ...at(-1, 0, -0.9, 0.7, -0.4, 1.3, 0.25, 0.8, 0.1, -0.07))
      brush.shape(lit(stone, 0.45), ...at(-0.9, 0.7, -0.4, 1.3, 0.4, 1.35, 0.25, 0.8, -0.35, 0.62))
    }
    rock(frame ? 0.45 : -0.25, frame ? 0.85 : 1.25)
    rock(frame ? -0.75 : 1.05, frame ? 0.6 : 0.45)
  },
  beacon(brush, isLit) {
    brush.box(slate, -2, -0.25, 4, 0.75, 0.2)
    brush.box(lit(stone, 0.2), -2, 0.25, 4, 0.35, 0.17)
    for (let course = 0; course < 8; course++) {
      const half = 1.45 - course * 0.06
      const joints = course % 2 ? [-1, -0.55, 0.1, 0.68, 1] : [-1, -0.8, -0.22, 0.42, 0.85, 1]
      brush.box(shaded(slate), -half + 0.05, 0.45 + course * 0.55, half * 2 - 0.1, 0.58)
      for (let i = 0; i + 1 < joints.length; i++) {
        const colour = mixColours(lit(stone, 0.5), slate, (joints[i] + 1) * 0.42 + brush.random() * 0.18)
        brush.box(colour, joints[i] * half, 0.47 + course * 0.55, (joints[i + 1] - joints[i]) * half - 0.04, 0.51, 0.1)
      }
    }
    brush.box(isLit ? gold : ink, -0.4, 0.5, 0.7, 1.3, 0.3)
    const banner = isLit ? red : shaded(water, 0.2)
    brush.shape(banner, -0.5, 4.8, 0.4, 4.8, 0.4, 2.7, -0.05, 3.1, -0.5, 2.7)
    brush.blob(gold, -0.05, 4.6, -0.4, 3.7, -0.05, 3.45, 0.3, 3.7)
    brush.box(lit(stone, 0.35), -1.45, 4.75, 2.9, 0.4, 0.12)
    for (const side of [-1, 1, -0.3, 0.4]) brush.line(isLit ? amber : wood, 0.26, side * 0.8, 5.5, -side * 0.2, 6.35)
    brush.shape(ink, -0.7, 5.1, 0.7, 5.1, 1.25, 5.8, -1.25, 5.8)
    brush.line(gold, 0.12, -1.25, 5.8, 1.25, 5.8)
  },
  flame(brush, frame) {
    for (const [colour, size] of [
      [red, 1],
      [amber, 0.82],
      [gold, 0.58],
      [cream, 0.3],
    ] as const) {
      brush.oval(colour, 0, 0.5 * size, 0.95 * size, 0.6 * size)
      for (const side of [-1, 0, 1]) {
        const lick = Math.sin(frame * 1.57 + side * 2.1)
        brush.blade(
          colour,
          side * 0.5 * size,
          0.5 * size,
          (side * 0.6 + lick * 0.35) * size,
          (2.6 - Math.abs(side) * 0.8 + lick * 0.3) * size,
          0.95 * size,
        )
      }
    }
  },
  chest(brush, open) {
    if (open) {
      brush.box(wood, -0.72, 0.7, 1.44, 0.75, 0.2)
      brush.box(shaded(bark), -0.6, 0.6, 1.2, 0.72, 0.14)
    } else {
      brush.box(wood, -0.75, 0.5, 1.5, 0.62, 0.24)
      brush.box(lit(wood, 0.25), -0.68, 0.86, 1.36, 0.24, 0.12)
    }
    brush.box(shaded(wood, 0.15), -0.75, -0.04, 1.5, 0.68, 0.06)
    brush.line(bark, 0.03, -0.72, 0.28, 0.72, 0.28)
    for (const x of [-0.58, 0.42]) brush.box(gold, x, -0.04, 0.16, open ? 0.66 : 1.15, 0.04)
    brush.box(amber, -0.77, 0.56, 1.54, 0.09, 0.03)
    brush.box(gold, -0.14, 0.38, 0.28, open ? 0.24 : 0.36, 0.07)
    brush.oval(ink, 0, 0.52, 0.045)
  },
  stump(brush) {
    brush.blob(shaded(wood), -0.85, -0.04, -0.38, 0.2, -0.46, 0.75, 0.46, 0.75, 0.38, 0.2, 0.85, -0.04)
    brush.box(wood, -0.42, 0.02, 0.45, 0.58, 0.1)
    logEnd(brush, 0, 0.62, 0.44, 0.19)
  },
  boat(brush) {
    brush.oval(lit(shallows, 0.7), 0, 0.06, 1.55, 0.1)
    brush.shape(wood, -1.4, 0.72, -1.05, 0.06, 1, 0.06, 1.52, 0.82, 0.8, 0.56, -0.8, 0.56)
    brush.line(bark, 0.04, -1.16, 0.33, 0, 0.2, 1.18, 0.36)
    brush.line(timber, 0.12, -1.38, 0.72, 0, 0.38, 1.48, 0.78)
  },
  glowcap(brush) {
    for (const [x, size] of [
      [0.28, 0.6],
      [-0.14, 1],
    ]) {
      brush.line(cream, 0.15 * size, x, 0.04, x + 0.03, 0.5 * size)
      brush.blob(
        water,
        x - 0.48 * size,
        0.4 * size,
        x - 0.22 * size,
        0.86 * size,
        x + 0.26 * size,
        0.86 * size,
        x + 0.5 * size,
        0.4 * size,
      )
      for (const spot of [-0.18, 0.02, 0.2])
        brush.oval(lit(shallows, 0.7), x + spot * size, (0.7 - Math.abs(spot) * 0.6) * size, 0.055 * size)
    }
  },
  glow: (brush, frame) =>
    brush.oval(
      fading(brush.context.createRadialGradient(0, 0.9, 0, 0, 0.9, 0.95), frame ? shallows : amber),
      0,
      0.9,
      0.95,
    ),
  beam(brush) {
    const light = fading(brush.context.createLinearGradient(0, 0, 0, 7.5), gold)
    brush.context.globalAlpha = 0.4
    // It narrows to a point in the fire, so that it has no lower edge.
    for (const half of [0.45, 0.3, 0.15])
      brush.shape(light, 0, 0, half * 0.45, 0.7, half, 7.5, -half, 7.5, -half * 0.45, 0.7)
    brush.context.globalAlpha = 1
  },
  log(brush) {
    brush.box(wood, -0.42, 0.02, 0.76, 0.36, 0.12)
    logEnd(brush, 0.28, 0.2, 0.14, 0.18)
  },
  heart(brush) {
    const colour = mixColours(red, blossom, 0.4)
    for (const side of [-1, 1]) brush.oval(colour, side * 0.09, 0.27, 0.26, 0.15, side * 0.95)
  },
  leaf: (brush) => brush.oval(mixColours(grass, meadow, 0.5), 0, 0.13, 0.14, 0.07, 0.7),
  pointer(brush) {
    brush.shape(cream, 0, -0.02, 0.33, 0.62, 0, 0.47, -0.33, 0.62)
    brush.shape(amber, 0, 0.11, 0.21, 0.51, 0, 0.41, -0.21, 0.51)
  },
} satisfies Record<string, Painter>
