// Those seen from the side face right.
import { mixColours, palette } from '../palette.js'
import { type Brush, lit, type Painter, shaded } from './brush.js'

const { red, bark, wood, skin, cream, ink, gold, amber, timber, stone, deep, blossom } = palette
const TUNIC = shaded(deep, 0.1)
const [FRONT, BACK, SIDE] = [0, 1, 2]

function head(brush: Brush, facing: number, x: number, y: number): void {
  const back = facing === SIDE ? -1 : 0.5
  brush.blob(shaded(red, 0.15), x - 0.25, y + 0.1, x + back * 0.1, y + 0.55, x + back * 0.62, y + 0.45, x + 0.25, y)
  brush.oval(shaded(red, 0.15), x, y, 0.38, 0.37)
  brush.oval(lit(red, 0.08), x - 0.04, y + 0.03, 0.34, 0.33)
  if (facing === BACK) return
  const face = x + (facing === SIDE ? 0.14 : 0)
  brush.oval(bark, face, y - 0.02, 0.26, 0.25)
  brush.oval(skin, face, y - 0.08, 0.235, 0.195)
  brush.oval(bark, face - 0.06, y + 0.12, 0.17, 0.08, 0.3)
  for (const eye of facing === SIDE ? [0.1] : [-0.095, 0.095]) {
    brush.oval(ink, face + eye, y - 0.05, 0.028, 0.042)
    brush.oval(blossom, face + eye * (facing === SIDE ? 0.2 : 1.5), y - 0.14, 0.045, 0.028)
  }
}

/** `stride` runs from -1 to 1 with the legs. */
function body(brush: Brush, facing: number, stride: number, bob: number): void {
  const sideways = facing === SIDE
  const trail = sideways ? -0.1 - Math.abs(stride) * 0.2 : stride * 0.05
  const cloak = (colour: string, inset: number): void =>
    brush.blob(
      colour,
      -0.2,
      1.35 + bob,
      -0.36 + trail / 2,
      0.95,
      -0.55 + trail,
      0.36 + bob - trail * 0.4,
      0,
      0.38,
      (sideways ? 0.2 : 0.55) + trail - inset,
      0.36 + bob,
      0.34 - inset,
      0.95,
      0.2 - inset,
      1.35 + bob,
    )
  if (facing !== BACK) cloak(shaded(red, 0.2), 0)
  for (const leg of [-1, 1]) {
    const x = sideways ? leg * (stride * 0.27 + 0.04) : leg * 0.12
    const lift = Math.max(leg * stride, 0) * (sideways ? 0.06 : 0.16)
    brush.line(ink, 0.14, sideways ? 0 : x, 0.6, x, 0.2 + lift)
    brush.box(leg < 0 ? bark : wood, x - 0.09, lift - 0.02, sideways ? 0.25 : 0.18, 0.22, 0.07)
  }
  brush.box(TUNIC, -0.23, 0.48 + bob, 0.46, 0.7, 0.14)
  brush.box(bark, -0.23, 0.68 + bob, 0.46, 0.08)
  brush.box(gold, sideways ? 0.12 : -0.05, 0.67 + bob, 0.1, 0.1, 0.02)
  brush.oval(red, sideways ? -0.04 : 0, 1.12 + bob, 0.32, 0.14)
  if (facing !== BACK) return
  cloak(shaded(red, 0.15), 0)
  cloak(red, 0.16)
  brush.box(wood, -0.21, 0.68 + bob, 0.42, 0.4, 0.1)
  brush.box(timber, -0.21, 0.9 + bob, 0.42, 0.18, 0.08)
  brush.box(gold, -0.035, 0.84 + bob, 0.07, 0.1, 0.02)
}

function arm(brush: Brush, x: number, y: number, handX: number, handY: number): void {
  brush.line(lit(TUNIC, 0.15), 0.14, x, y, handX, handY)
  brush.oval(skin, handX, handY, 0.075)
}

/** Four legs, which swing in the frames 2 and 3. */
function legs(brush: Brush, colour: string, frame: number, apart: number, top: number, width: number): void {
  const swing = [0, 0, 0.3, -0.3][frame] * top
  for (const far of [1, 0]) {
    for (const end of [-1, 1]) {
      const x = end * apart + far * 0.1
      brush.line(shaded(colour, far * 0.3), width, x, top, x + swing * end * (far ? -1 : 1), width / 2)
    }
  }
}

export const creatures = {
  hero(brush, frame) {
    const facing = Math.floor(frame / 7)
    const stride = frame % 7 ? Math.sin(((frame % 7) / 6) * 2 * Math.PI + 0.5) : 0
    const bob = Math.abs(stride) * 0.05
    body(brush, facing, stride, bob)
    if (facing === SIDE) arm(brush, 0, 1.02 + bob, -stride * 0.25, 0.72 + bob)
    for (const side of facing === FRONT ? [-1, 1] : [])
      arm(brush, side * 0.25, 1.02 + bob, side * 0.33, 0.7 - side * stride * 0.07)
    head(brush, facing, 0, 1.48 + bob)
  },
  chop(brush, frame) {
    const angle = [1.9, 0.9, -0.05][frame]
    const along = (length: number, across = 0): [number, number] => [
      0.05 + Math.cos(angle) * length + Math.sin(angle) * across,
      1 + Math.sin(angle) * length - Math.cos(angle) * across,
    ]
    body(brush, SIDE, 0.6, 0)
    head(brush, SIDE, frame * 0.05 - 0.03, 1.48 - frame * 0.03)
    brush.line(timber, 0.07, ...along(0.25), ...along(1.1))
    brush.shape(
      lit(stone, 0.5),
      ...along(0.92, -0.08),
      ...along(1.08, -0.08),
      ...along(1.18, 0.28),
      ...along(0.82, 0.28),
    )
    arm(brush, ...along(0), ...along(0.38))
  },
  sheep(brush, frame) {
    legs(brush, bark, frame, 0.33, 0.45, 0.11)
    for (const [colour, lift, size] of [
      [shaded(cream, 0.16), 0, 0.25],
      [cream, 0.09, 0.21],
    ] as const) {
      brush.oval(colour, -0.1, 0.72 + lift, 0.5, 0.3)
      for (let i = 0; i < 10; i++)
        brush.oval(colour, -0.1 + Math.cos(i * 0.63) * 0.46 - lift / 3, 0.72 + lift + Math.sin(i * 0.63) * 0.22, size)
    }
    const y = frame === 1 ? 0.26 : 0.9
    brush.oval(bark, 0.64, y, 0.24, 0.17, frame === 1 ? -1 : -0.4)
    brush.oval(shaded(bark), 0.44, y + 0.05, 0.13, 0.06, 0.5)
    brush.oval(cream, 0.55, y + 0.17, 0.14, 0.1)
    brush.oval(cream, 0.68, y + 0.02, 0.035)
  },
  deer(brush, frame) {
    const coat = lit(shaded(amber, 0.25), 0.05)
    const [x, y] = frame === 1 ? [0.85, 0.42] : [0.68, 1.72]
    legs(brush, shaded(coat, 0.15), frame, 0.42, 0.95, 0.1)
    brush.oval(cream, -0.72, 1.28, 0.16, 0.08, -0.8)
    brush.oval(lit(coat, 0.6), -0.03, 1, 0.6, 0.27)
    brush.oval(coat, -0.05, 1.08, 0.66, 0.28)
    brush.line(coat, 0.26, 0.42, 1.12, x - 0.05, y)
    for (const side of [-0.16, 0.06]) {
      brush.line(timber, 0.05, x, y + 0.1, x + side * 2, y + 0.3, x + side, y + 0.68)
      brush.line(timber, 0.045, x + side * 1.2, y + 0.36, x + side + 0.18, y + 0.52)
    }
    brush.oval(shaded(coat), x - 0.2, y + 0.14, 0.15, 0.065, -0.6)
    brush.oval(coat, x + 0.08, y, 0.26, 0.15, -0.35)
    brush.oval(ink, x + 0.31, y - 0.08, 0.04)
    brush.oval(ink, x + 0.08, y + 0.04, 0.03)
    for (let i = 0; i < 6; i++) brush.oval(cream, -0.48 + i * 0.14, 1.17 + (i % 2) * 0.09, 0.032)
  },
  fox(brush, frame) {
    const coat = mixColours(amber, red, 0.4)
    const y = frame === 1 ? 0.36 : 0.7
    legs(brush, bark, frame, 0.25, 0.38, 0.085)
    brush.oval(coat, -0.62, 0.58, 0.36, 0.16, -0.4)
    brush.oval(cream, -0.86, 0.68, 0.15, 0.1, -0.5)
    brush.oval(coat, 0, 0.46, 0.43, 0.18)
    brush.oval(cream, 0.34, 0.46, 0.14, 0.16)
    for (const ear of [0.34, 0.5]) brush.shape(shaded(red), ear - 0.07, y + 0.08, ear, y + 0.37, ear + 0.11, y + 0.08)
    brush.oval(coat, 0.47, y, 0.2, 0.17)
    brush.shape(cream, 0.34, y - 0.13, 0.55, y - 0.17, 0.84, y - 0.07, 0.55, y - 0.02)
    brush.shape(coat, 0.52, y - 0.04, 0.84, y - 0.07, 0.58, y + 0.12)
    brush.oval(ink, 0.83, y - 0.06, 0.035)
    brush.oval(ink, 0.56, y + 0.03, 0.026)
  },
} satisfies Record<string, Painter>
