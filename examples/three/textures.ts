// Every texture is made here from noise that tiles, so the example needs no files.
import {
  Color,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  RepeatWrapping,
  SRGBColorSpace,
} from 'three'

export const SIDE = 256
const { lerp, seededRandom, smoothstep } = MathUtils
seededRandom(3)

/** Smooth noise from -1 to 1, with so many bumps along each side. */
function bumps(across: number, down = across): Float32Array {
  const lattice = Array.from({ length: across * down }, () => seededRandom() * 2 - 1)
  return new Float32Array(SIDE * SIDE).map((_, at) => {
    const [u, v] = [((at % SIDE) / SIDE) * across, (Math.floor(at / SIDE) / SIDE) * down]
    const corner = (i: number, j: number): number =>
      lattice[((Math.floor(v) + j) % down) * across + ((Math.floor(u) + i) % across)]
    const [s, t] = [smoothstep(u % 1, 0, 1), smoothstep(v % 1, 0, 1)]
    return lerp(lerp(corner(0, 0), corner(1, 0), s), lerp(corner(0, 1), corner(1, 1), s), t)
  })
}

const [broad, middle, fine, grit, strata] = [bumps(8), bumps(21), bumps(56), bumps(128), bumps(5, 30)]

function textureOf(texel: (at: number) => number[], colorSpace = ''): DataTexture {
  const bytes = new Uint8ClampedArray(SIDE * SIDE * 4).fill(255)
  for (let at = 0; at < SIDE * SIDE; at++)
    bytes.set(
      texel(at).map((part) => part * 255),
      at * 4,
    )
  const sampling = {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
  }
  const texture = new DataTexture(new Uint8Array(bytes.buffer), SIDE, SIDE)
  return Object.assign(texture, sampling, { colorSpace, anisotropy: 4, generateMipmaps: true, needsUpdate: true })
}

/** A surface that is darker where it is lower, and the normals of that relief. */
function surface(low: string, high: string, depth: number, heightAt: (at: number) => number) {
  const [from, to] = [low, high].map((colour) => new Color(colour).convertLinearToSRGB().toArray())
  const rise = (at: number, step: number): number =>
    (heightAt(at) - heightAt((at + step) % (SIDE * SIDE))) * depth + 0.5
  return {
    map: textureOf((at) => from.map((part, i) => lerp(part, to[i], heightAt(at) / 2 + 0.5)), SRGBColorSpace),
    normalMap: textureOf((at) => [rise(at, 1), rise(at, SIDE), 1]),
  }
}

export const turf = surface(
  '#3d5a1c',
  '#8aa63e',
  0.3,
  (at) => broad[at] * 0.15 + middle[at] * 0.25 + fine[at] * 0.3 + grit[at] * 0.5,
)
export const dirt = surface(
  '#6b5238',
  '#c4a67c',
  0.45,
  (at) => middle[at] * 0.2 + grit[at] * 0.3 + smoothstep(fine[at], 0.5, 0.75) * 0.6,
)
export const rock = surface(
  '#3f3b39',
  '#a39a8e',
  1.1,
  (at) => strata[at] * 0.5 + broad[at] * 0.3 - Math.abs(middle[at]) * 0.6 + fine[at] * 0.2 + 0.2,
)

/** From 0 to 1. It says where the woods are, to the shader and to the scatter alike. */
export const grainAt = (at: number): number => 0.5 + broad[at] * 0.3 + middle[at] * 0.17 + fine[at] * 0.09
export const grain = textureOf((at) => [grainAt(at)])
