// All is lit from the left, where the sun stands.
import { mix } from '../maths.js'
import { mixColours, palette } from '../palette.js'
import { type Brush, lit, type Painter, shaded } from './brush.js'

const { bark, wood, leaf, pine, shade, grass, meadow, straw, snow, cream, gold, amber, red, blossom, violet } = palette

type Tones = [dark: string, middle: string, light: string]

/** A round mass of leaves with a ragged rim. */
function clump(brush: Brush, colour: string, x: number, y: number, radius: number): void {
  brush.oval(colour, x, y, radius * 0.86, radius * 0.74)
  for (let i = 0; i < 13; i++) {
    const angle = ((i + brush.random() * 0.6) / 13) * 2 * Math.PI
    const size = radius * mix(0.2, 0.3, brush.random())
    brush.oval(colour, x + Math.cos(angle) * radius * 0.76, y + Math.sin(angle) * radius * 0.66, size, size * 0.85)
  }
}

function crown(brush: Brush, [dark, middle, light]: Tones, y: number, radiusX: number, radiusY: number): void {
  const size = Math.min(radiusX, radiusY) * 0.47
  const lobes = Array.from({ length: 17 }, (_, i) => {
    const out = Math.sqrt((i + 0.5) / 17)
    const angle = i * 2.4 + brush.random() * 0.7
    return { u: Math.cos(angle) * out, v: Math.sin(angle) * out, radius: size * mix(0.85, 1.1, brush.random()) }
  }).sort((a, b) => a.v - b.v)
  const placed = lobes.map((lobe) => ({
    ...lobe,
    x: lobe.u * (radiusX - size),
    y: y + lobe.v * (radiusY - size * 0.9),
  }))
  for (const lobe of placed) clump(brush, dark, lobe.x, lobe.y, lobe.radius)
  for (const { u, v, x, y, radius } of placed) {
    const sun = Math.min(Math.max(0.5 + v * 0.42 - u * 0.36, 0), 1)
    const body = sun < 0.5 ? mixColours(dark, middle, 0.25 + sun * 1.5) : mixColours(middle, light, (sun - 0.5) * 1.1)
    clump(brush, mixColours(body, dark, 0.35), x, y - radius * 0.04, radius * 0.9)
    clump(brush, body, x - radius * 0.08, y + radius * 0.13, radius * 0.8)
    for (let i = 0; i < sun * 7; i++) {
      const [dabX, dabY] = [x + (brush.random() - 0.7) * radius * 0.9, y + (brush.random() * 0.6 + 0.05) * radius]
      brush.oval(mixColours(body, light, 0.7), dabX, dabY, radius * 0.15, radius * 0.09, 0.5)
    }
  }
}

function trunk(brush: Brush, colour: string, width: number, height: number): void {
  const half = width / 2
  brush.line(shaded(colour), half * 0.8, 0, height * 0.45, width, height * 0.6, width * 2, height)
  brush.line(colour, half * 0.8, 0, height * 0.4, -width, height * 0.6, -width * 1.9, height)
  brush.oval(shaded(colour), 0, 0, half * 1.6, half * 0.45)
  brush.shape(
    shaded(colour),
    -half * 1.6,
    0,
    -half,
    width * 0.7,
    -half * 0.6,
    height,
    half * 0.6,
    height,
    half,
    width * 0.7,
    half * 1.6,
    0,
  )
  brush.shape(
    colour,
    -half * 1.6,
    0,
    -half,
    width * 0.7,
    -half * 0.6,
    height,
    0,
    height,
    0,
    width * 0.6,
    -half * 0.3,
    -half * 0.4,
  )
}

function conifer(brush: Brush, [dark, middle, light]: Tones, radius: number, height: number, tiers: number): void {
  trunk(brush, wood, 0.55, height * 0.3)
  for (let tier = 0; tier < tiers; tier++) {
    const share = tier / tiers
    const reach = radius * (1 - share * 0.88)
    const hem = mix(height * 0.17, height * 0.93, share ** 0.92)
    const top = Math.min(hem + height * 0.3, height * mix(0.9, 1, share + 1 / tiers))
    const skirt = (colour: string, from: number, to: number, lift: number): void => {
      const points = [0, top, from * reach * 0.45, mix(top, hem, 0.58)]
      for (let i = 0; i <= 8; i++) {
        const side = mix(from, to, i / 8)
        points.push(
          side * reach * (i % 2 ? 0.9 : 1),
          hem + lift - (1 - side * side) * reach * 0.17 + (i % 2) * (0.2 + brush.random() * 0.18),
        )
      }
      brush.shape(colour, ...points, to * reach * 0.45, mix(top, hem, 0.58))
    }
    skirt(dark, -1, 1, 0)
    skirt(mixColours(middle, dark, 0.35 - share * 0.35), -0.97, 0.62, 0.26)
    skirt(mixColours(light, middle, 0.45 - share * 0.45), -0.9, -0.08, 0.5)
  }
}

const GREENS: Tones = [mixColours(pine, shade, 0.3), leaf, meadow]

function blades(brush: Brush, count: number, reach: number, height: number): void {
  for (let i = 0; i < count; i++) {
    const side = (((i * 3) % count) / (count - 1)) * 2 - 1
    const colour = mixColours(mixColours(leaf, grass, 0.5), lit(meadow, 0.2), i / count)
    brush.blade(
      colour,
      side * reach * 0.4,
      -0.02,
      side * reach,
      height * (1 - side * side * 0.4) * mix(0.7, 1, brush.random()),
      0.085,
    )
  }
}

export const plants = {
  pine: (brush, frame) =>
    frame ? conifer(brush, [shade, pine, grass], 2.5, 10.2, 6) : conifer(brush, [shade, pine, leaf], 2.9, 11.3, 7),
  snowPine: (brush) => conifer(brush, [pine, mixColours(palette.haze, palette.sky, 0.25), snow], 2.4, 8.9, 6),
  oak(brush, frame) {
    trunk(brush, wood, 0.8, 4.4)
    if (frame) crown(brush, [pine, mixColours(leaf, grass, 0.6), lit(meadow, 0.2)], 5.1, 3.4, 3.1)
    else crown(brush, GREENS, 5.3, 3.8, 3)
  },
  maple(brush) {
    trunk(brush, bark, 0.65, 4.2)
    crown(brush, [shaded(red, 0.15), mixColours(amber, red, 0.2), gold], 5, 3.3, 3)
  },
  birch(brush) {
    trunk(brush, lit(palette.stone, 0.85), 0.45, 5)
    for (let y = 0.6; y < 3.6; y += 0.5) brush.line(bark, 0.07, -0.17 + (y % 1) * 0.2, y, 0.02 + (y % 1) * 0.2, y)
    crown(brush, [mixColours(leaf, straw, 0.25), mixColours(meadow, gold, 0.45), lit(gold, 0.4)], 5.8, 2.3, 3.1)
  },
  cherry(brush) {
    trunk(brush, bark, 0.55, 3.2)
    crown(brush, [mixColours(blossom, shaded(red), 0.4), blossom, lit(blossom, 0.75)], 3.9, 3.3, 2.2)
  },
  bush(brush, frame) {
    crown(brush, GREENS, 0.8, 1.3, 0.9)
    for (let i = 0; i < 12 * frame; i++)
      brush.oval(lit(red, 0.1), Math.cos(i * 2.4) * i * 0.08, 0.85 + Math.sin(i * 2.4) * i * 0.045, 0.07)
  },
  tuft: (brush, frame) => blades(brush, frame ? 5 : 8, frame ? 0.28 : 0.42, frame ? 0.42 : 0.56),
  flower(brush, frame) {
    blades(brush, 5, 0.34, 0.32)
    for (const [x, y] of [
      [-0.24, 0.42],
      [0.02, 0.58],
      [0.25, 0.36],
    ]) {
      brush.line(leaf, 0.03, x * 0.3, 0, x * 0.5, y * 0.7, x, y)
      const petal = [cream, gold, lit(red, 0.08), lit(violet, 0.1)][frame]
      for (let i = 0; i < 5; i++)
        brush.oval(petal, x + Math.cos(i * 1.257) * 0.062, y + Math.sin(i * 1.257) * 0.055, 0.052)
      brush.oval(frame === 2 ? bark : amber, x, y, 0.036)
    }
  },
  fern(brush) {
    for (const side of [-1, 1, -0.6, 0.6, -0.15, 0.25]) {
      const colour = mixColours(leaf, meadow, 0.65 - Math.abs(side) * 0.5)
      for (let t = 0.15; t < 1; t += 0.11) {
        const y = (1.15 - Math.abs(side) * 0.45) * t * (1 - t * 0.42)
        brush.oval(colour, side * 0.62 * t, y, 0.14 * (1.15 - t), 0.04, -side * (0.5 + t))
      }
    }
  },
  reed(brush) {
    blades(brush, 7, 0.4, 1.05)
    for (const [x, y] of [
      [-0.16, 1.1],
      [0.13, 1.25],
    ]) {
      brush.line(straw, 0.035, 0, 0, x * 0.3, y * 0.6, x, y + 0.14)
      brush.line(wood, 0.1, x * 0.82, y - 0.16, x * 0.96, y + 0.04)
    }
  },
} satisfies Record<string, Painter>
