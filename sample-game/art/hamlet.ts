// Houses, what digs beside them, and what comes out at night.
import { HOUSES } from '../land/land.js'
import { mixColours, palette } from '../palette.js'
import { type Brush, lit, type Painter, shaded } from './brush.js'

const { cream, bark, wood, timber, red, straw, gold, ink, stone, slate, shallows, blossom, leaf, snow } = palette

function paintHouse(brush: Brush, thatched: boolean, night: boolean): void {
  const roof = thatched ? mixColours(straw, timber, 0.55) : red
  brush.box(stone, 1.7, 5, 0.9, 2.2)
  brush.box(slate, 1.55, 7, 1.2, 0.35, 0.1)
  brush.box(cream, -3.3, 0, 6.6, 3.6)
  brush.box(shaded(cream, 0.22), -3.3, 2.6, 6.6, 1)
  brush.box(stone, -3.45, -0.3, 6.9, 0.75, 0.15)
  for (const x of [-3.3, -0.95, 0.75, 3.08]) brush.box(bark, x, 0.4, 0.22, 3.2)
  brush.box(wood, -0.65, -0.1, 1.3, 2.4, 0.35)
  brush.oval(gold, 0.38, 1.05, 0.09)
  for (const x of [-2.05, 2.05]) {
    brush.box(bark, x - 0.62, 1.1, 1.24, 1.24, 0.12)
    for (const pane of [0, 1, 2, 3])
      brush.box(
        night ? gold : shaded(shallows, 0.45),
        x - 0.5 + (pane & 1) * 0.55,
        1.22 + (pane >> 1) * 0.55,
        0.45,
        0.45,
      )
    for (let i = 0; i < 5; i++) brush.oval(i % 2 ? leaf : blossom, x - 0.56 + i * 0.28, 1.1, 0.17)
  }
  for (let course = 0; course < 6; course++) {
    const [half, y] = [4.1 - course * 0.24, 3.1 + course * 0.58]
    for (let i = 0; i < 9; i++) {
      const colour = mixColours(lit(roof, 0.2), shaded(roof, 0.25), i / 12 + brush.random() * 0.2)
      brush.box(shaded(roof, 0.4), -half + (i * half) / 4.5, y - 0.08, half / 4.5 + 0.03, 0.7, 0.18)
      brush.box(colour, -half + (i * half) / 4.5, y, half / 4.5 + 0.03, 0.7, 0.18)
    }
  }
  brush.line(shaded(roof, 0.3), 0.3, -2.9, 6.7, 2.9, 6.7)
}

export const hamlet = {
  house: (brush, frame) => paintHouse(brush, frame % 2 === 1, frame > 1),
  roofs(brush, night) {
    const houses = [...HOUSES.entries()].sort(([, a], [, b]) => b.y - a.y)
    for (const [i, { x, y }] of houses) {
      brush.context.save()
      brush.context.translate(x, (y + 14) / 3)
      paintHouse(brush, i % 2 === 1, night > 0)
      brush.context.restore()
    }
  },
  folk(brush, frame) {
    const coat = frame < 3 ? leaf : shaded(blossom, 0.25)
    const stride = [0, 0.2, -0.12][frame % 3]
    for (const leg of [-1, 1]) brush.line(bark, 0.14, 0, 0.6, leg * (stride + 0.04), 0.06)
    brush.blob(coat, -0.2, 1.35, -0.42, 0.4, 0.4, 0.4, 0.2, 1.35)
    brush.box(cream, 0.04, 0.55, 0.24, 0.5, 0.08)
    brush.line(shaded(coat, 0.2), 0.14, 0, 1.1, -stride, 0.76)
    brush.oval(palette.skin, 0.03, 1.46, 0.25)
    brush.oval(ink, 0.17, 1.47, 0.028, 0.04)
    brush.oval(straw, 0, 1.66, 0.46, 0.09)
    brush.oval(straw, 0, 1.74, 0.22, 0.16)
  },
  spade(brush) {
    brush.line(timber, 0.09, 0, 0.4, 0.14, 1.2)
    brush.line(wood, 0.09, -0.03, 1.27, 0.29, 1.22)
    brush.blob(lit(slate, 0.35), -0.24, 0.55, 0.24, 0.48, 0.2, 0.1, -0.06, -0.12, -0.3, 0.15)
  },
  clod: (brush) => brush.blob(bark, -0.17, 0.05, -0.1, 0.27, 0.14, 0.25, 0.17, 0, 0, -0.02),
  wisp(brush, frame) {
    const flick = Math.sin(frame * 1.57) * 0.25
    for (const [colour, size] of [
      [shallows, 1],
      [snow, 0.68],
    ] as const) {
      brush.blade(colour, 0, 0.8, flick, 0.8 + 0.78 * size, 0.7 * size)
      brush.blade(colour, 0, 0.7, -flick - 0.3, 0.7 - 0.6 * size, 0.4 * size)
      brush.oval(colour, 0, 0.78, 0.38 * size)
    }
    for (const x of [-0.04, 0.17]) brush.oval(ink, x, 0.8, 0.04, 0.07)
  },
} satisfies Record<string, Painter>
