// The ground's shape, its layers and its colour, in GLSL. `tsl/ground.ts` does the same sums.

import type { IUniform, Material, Texture } from 'three'
import type { UpAxis } from '../../../api/index.js'
import { GROUND_TEXTURE_GLSL, LANDSCAPE_GLSL } from '../../../gpu.js'
import { refuse } from '../../../util/checks.js'
import type { Dress, GroundInputs } from '../backend.js'
import type { GroundMaterials } from '../landscape.js'
import { dressWith, float, type Patch, patched, vector } from './patch.js'

export interface GroundOptions extends GroundMaterials {
  /** GLSL that defines `vec3 groundColor(vec3 position, vec3 normal)`, in world space. It multiplies the material's colour. */
  color?: string
  /** The uniforms that it declares. */
  uniforms?: Record<string, IUniform>
}

const SHAPE = `
NearlandsGround nearlandsPoint = nearlandsGround(position);
vec3 position = nearlandsPoint.position;
vec3 normal = nearlandsPoint.normal;`

/** Adds the game's colour, and texture coordinates that are the ground's x and other coordinate in the world. */
function withColour({ vertex, fragment, after, uniforms }: Patch, up: UpAxis, options: GroundOptions): Patch {
  const { color = 'vec3 groundColor(vec3 position, vec3 normal) { return vec3(1.0); }' } = options
  if (typeof color !== 'string' || !color.includes('groundColor'))
    refuse('color', color, 'GLSL that defines vec3 groundColor(vec3 position, vec3 normal)')
  const shared = 'varying vec3 nearlandsPlace;\nvarying vec3 nearlandsNormal;'
  const tint = 'diffuseColor.rgb *= groundColor(nearlandsPlace, normalize(nearlandsNormal));'
  return {
    vertex: [
      `${vertex[0]}\n${shared}`,
      `${vertex[1]}
      nearlandsPlace = (modelMatrix * vec4(position, 1.0)).xyz;
      nearlandsNormal = normal;
      vec2 uv = nearlandsPlace.${up === 'y' ? 'xz' : 'xy'};`,
    ],
    fragment: [`${fragment[0]}\n${shared}\n${color}`, fragment[1]],
    after: { ...after, color_fragment: `${after?.color_fragment ?? ''}\n${tint}` },
    uniforms: { ...options.uniforms, ...uniforms },
  }
}

/** Each side from which a map is laid on: its texture coordinates, where its normal map's two parts point, and its share. */
const SIDES = [
  ['xy', 'vec3(m, 0.0)', 'sides.z'],
  ['yz', 'vec3(0.0, m)', 'sides.x'],
  ['xz', 'vec3(m.x, 0.0, m.y)', 'sides.y'],
]

/** One layer's part of the colour and the bump. `frame` turns a vector so that z is up. */
function layerCode(layer: GroundInputs['layers'][number], i: number, samplerOf: (texture: Texture) => string): string {
  const { map, normalMap, size, triplanar, color } = layer
  const sides = triplanar ? SIDES : [[SIDES[0][0], SIDES[0][1], '1.0']]
  const read = (texture: Texture, uv: string): string =>
    `textureGrad(${samplerOf(texture)}, fract(p.${uv}), dx.${uv} / ${float(size)}, dy.${uv} / ${float(size)})`
  const colours = map ? sides.map(([uv, , share]) => `${read(map, uv)}.rgb * ${share}`).join(' + ') : '1.0'
  const bumps = sides.map(([uv, towards, share]) =>
    normalMap ? `m = ${read(normalMap, uv)}.xy * 2.0 - 1.0; bump += ${towards} * ${share} * shares[${i}];` : '',
  )
  return `if (shares[${i}] > 0.004) {
    p = frame * (nearlandsLocal + nearlandsOffset${i}) / ${float(size)};
    colour += ${vector(color.toArray())} * (${colours}) * shares[${i}];
    ${bumps.join('\n')}
  }`
}

function withMaterials({ vertex, fragment, uniforms }: Patch, inputs: GroundInputs): Patch {
  const { layers, up } = inputs
  const [all, declared] = [{ ...uniforms }, [] as string[]]
  const declare = (type: string, name: string, uniform: IUniform): string => {
    if (!all[name]) declared.push(`uniform highp ${type} ${name};`)
    all[name] = uniform
    return name
  }
  const maps = [...new Set(layers.flatMap(({ map, normalMap }) => [map, normalMap]))]
  const samplerOf = (value: Texture): string => declare('sampler2D', `nearlandsMap${maps.indexOf(value)}`, { value })
  const [photo, paint] = (['imagery', 'weights'] as const).map((name) => {
    const { texels, table, offset } = inputs[name] ?? {}
    if (!texels || !table || !offset) return 'vec4(0.0)'
    const samplers = `${declare('sampler2DArray', `nearlands_${name}`, texels)}, ${declare('sampler2D', `nearlands_${name}Table`, table)}`
    return `nearlandsTexture(${samplers}, nearlandsLocal.${up === 'y' ? 'xz' : 'xy'} + ${declare('vec2', `nearlands_${name}Offset`, offset)})`
  })
  for (const [i, { offset }] of layers.entries()) declare('vec3', `nearlandsOffset${i}`, offset)
  const layOver = (i: number, cover: string): string =>
    `cover = ${cover}; for (int k = 0; k < 5; k++) shares[k] *= 1.0 - cover; shares[${i}] += cover;`
  const byRange = layers.map(({ ramps }, i) => {
    const eased = ramps?.map(
      ({ of, from, to }) => `smoothstep(0.0, 1.0, (${of} - ${float(from)}) / ${float(to - from)})`,
    )
    return eased ? layOver(i, ['1.0', ...eased].join(' * ')) : ''
  })
  const blend = `
    float shares[5] = float[5](1.0, 0.0, 0.0, 0.0, 0.0);
    vec3 nearlandsColour, nearlandsBump;
    {
      mat3 frame = ${up === 'y' ? 'mat3(1, 0, 0, 0, 0, 1, 0, -1, 0)' : 'mat3(1.0)'};
      vec3 facing = frame * normalize(nearlandsNormal), sides = facing * facing * facing * facing;
      vec3 dx = frame * dFdx(nearlandsLocal), dy = frame * dFdy(nearlandsLocal), p;
      vec3 colour = vec3(${layers.length > 0 ? '0.0' : '1.0'}), bump = vec3(0.0);
      vec4 photo = ${photo}, paint = ${paint};
      vec2 m;
      float slope = degrees(acos(min(facing.z, 1.0))), height = (frame * nearlandsLocal).z, cover;
      sides /= sides.x + sides.y + sides.z;
      ${byRange.join('\n')}
      ${layers.map((_, i) => (i > 0 && inputs.weights ? layOver(i, `paint[${i - 1}]`) : '')).join('\n')}
      ${layers.map((layer, i) => layerCode(layer, i, samplerOf)).join('\n')}
      nearlandsColour = colour * mix(vec3(1.0), sRGBTransferEOTF(photo).rgb, photo.a);
      nearlandsBump = bump * frame;
    }`.replaceAll('shares', 'nearlandsShares')
  const rough = layers.map(
    ({ roughness }, i) => `nearlandsShares[${i}] * ${roughness === undefined ? 'roughnessFactor' : float(roughness)}`,
  )
  const local = 'varying vec3 nearlandsLocal;'
  return {
    vertex: [`${vertex[0]}\n${local}`, `${vertex[1]}\nnearlandsLocal = position;`],
    fragment: [[fragment[0], local, ...declared, GROUND_TEXTURE_GLSL].join('\n'), blend + fragment[1]],
    after: {
      color_fragment: 'diffuseColor.rgb *= nearlandsColour;',
      normal_fragment_maps: 'normal = normalize(normal + mat3(viewMatrix) * nearlandsBump);',
      roughnessmap_fragment: layers.length > 0 ? `roughnessFactor = ${rough.join(' + ')};` : '',
    },
    uniforms: all,
  }
}

export function dressGround(inputs: GroundInputs): Dress {
  const shape: Patch = {
    vertex: [LANDSCAPE_GLSL.vertex, SHAPE],
    fragment: [LANDSCAPE_GLSL.fragment, 'nearlandsClipGround();'],
    uniforms: { nearlandsHeights: inputs.heights, nearlandsNodes: inputs.nodes },
  }
  const textured = inputs.imagery || inputs.layers.length > 0 ? withMaterials(shape, inputs) : shape
  return dressWith(shape, withColour(textured, inputs.up, inputs.colouring))
}

export const patchMaterial = (material: Material, up: UpAxis, colouring: GroundOptions): Material =>
  patched(material, withColour({ vertex: ['', ''], fragment: ['', ''], uniforms: {} }, up, colouring))
