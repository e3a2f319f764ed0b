// An instance's place, its sway and its impostor, in GLSL. `tsl/plant.ts` does the same sums.

import type { Material } from 'three'
import { BATCH_GLSL } from '../../../gpu.js'
import type { Dress, Impostor, PlantInputs } from '../backend.js'
import { COARSEST_MIP, COLUMNS, MARGIN, PICTURE, ROWS, STEP } from '../impostor.js'
import { GUST_WAVES } from '../wind.js'
import { dressWith, float, type Patch, vector } from './patch.js'

const DECLARATIONS = `${BATCH_GLSL.vertex}
uniform mat4 nearlandsPart;
uniform mat3 nearlandsPartNormal;
uniform vec3 nearlandsPush;
uniform vec4 nearlandsDrift;`

const FOR_IMPOSTORS = 'varying vec2 nearlandsPicture;\nvarying vec3 nearlandsX, nearlandsY, nearlandsZ;'

/** Moves the card's corner to where the picture that is nearest to the view was taken. */
const cardCode = ({ centre, extents, radius }: Impostor, up: string): string => `{
  mat3 toView = mat3(modelViewMatrix) * nearlands.basis * mat3(nearlandsPart);
  vec3 middle = nearlands.basis * (nearlandsPart * vec4(${vector(centre.toArray())}, 1.0)).xyz + nearlands.position;
  vec3 toEye = projectionMatrix[2][3] == 0.0 ? vec3(0.0, 0.0, 1.0) : -(modelViewMatrix * vec4(middle, 1.0)).xyz;
  vec3 seen = normalize(toEye * toView + vec3(0.0, 0.0, 1e-12));
  vec2 steps = floor(vec2(atan(seen.x, seen.z), acos(clamp(-seen.y, -1.0, 1.0))) / ${float(STEP)} + 0.5);
  vec2 angles = steps * ${float(STEP)};
  vec3 front = vec3(sin(angles.y) * sin(angles.x), -cos(angles.y), sin(angles.y) * cos(angles.x));
  vec3 right = vec3(cos(angles.x), 0.0, -sin(angles.x)), top = cross(front, right), extents = ${vector(extents.toArray())};
  vec2 size = clamp(vec2(dot(abs(right), extents), dot(abs(top), extents)), ${float(radius / PICTURE)}, ${float(radius)});
  nearlands.local = ${vector(centre.toArray())} + (right * size.x * position.x + top * size.y * position.y) * ${float(MARGIN)};
  nearlandsFacing = front;
  nearlandsPicture = vec2(steps.x < 0.0 ? steps.x + ${float(COLUMNS)} : steps.x, steps.y) + position.xy * 0.5 + 0.5;
  nearlandsX = toView[0];
  nearlandsY = toView[1];
  nearlandsZ = toView[2];
  nearlandsTop = middle;
  nearlandsTop.${up} += length(toView[0]) * ${float(radius * MARGIN)};
}`

const swayCode = (up: 'y' | 'z'): string => `{
  vec2 at = nearlands.position.${up === 'y' ? 'xz' : 'xy'} - nearlandsDrift.xy;
  float gust = 0.55 + (${GUST_WAVES.map((wave) => `sin(dot(at, ${vector(wave)}))`).join(' + ')}) * 0.15;
  gust += 0.2 * gust * sin(nearlandsDrift.z + nearlands.random * 6.2831853);
  float share = max(nearlands.local.${up}, 0.0) * nearlandsDrift.w;
  float height = nearlandsPosition.${up} - nearlands.position.${up};
  vec3 bend = nearlandsPush * gust * share;
  nearlandsPosition += bend * height;
  // It keeps its length.
  nearlandsPosition.${up} -= height * min(dot(bend, bend) * 0.5, 0.5);
}`

const mainCode = ({ impostor, wind, up, hand }: PlantInputs): string => `
NearlandsInstance nearlands = nearlandsInstance();
if (determinant(nearlands.basis) * ${float(hand)} < 0.0) nearlands.basis = mat3(0.0);
vec3 nearlandsFacing = normal, nearlandsTop;
nearlands.local = position;
${impostor ? cardCode(impostor, up) : ''}
nearlands.local = (nearlandsPart * vec4(nearlands.local, 1.0)).xyz;
mat3 nearlandsBasis = nearlands.basis;
vec3 nearlandsPosition = nearlandsBasis * nearlands.local + nearlands.position;
${wind ? swayCode(up) : ''}
// The cofactors turn a normal rightly under any scale.
vec3 nearlandsNormal = mat3(cross(nearlandsBasis[1], nearlandsBasis[2]), cross(nearlandsBasis[2], nearlandsBasis[0]),
  cross(nearlandsBasis[0], nearlandsBasis[1])) * (nearlandsPartNormal * nearlandsFacing) * ${float(hand)};
vec3 position = nearlandsPosition;
vec3 normal = nearlandsNormal;
#ifdef USE_TANGENT
vec4 nearlandsTangent = vec4(nearlandsBasis * mat3(nearlandsPart) * tangent.xyz, tangent.w);
vec4 tangent = nearlandsTangent;
#endif`

const READ_PICTURE = `
vec2 nearlandsPixel = vec2(length(dFdx(nearlandsPicture)), length(dFdy(nearlandsPicture))) * ${float(PICTURE)};
float nearlandsMip = clamp(log2(nearlandsPixel.x * nearlandsPixel.y) * 0.5, 0.0, ${float(COARSEST_MIP)});
vec4 nearlandsColour = textureLod(nearlandsColours, nearlandsPicture / ${vector([COLUMNS, ROWS])}, nearlandsMip);
if (nearlandsColour.a < 0.5) discard;`

const READ_NORMAL = `
vec4 nearlandsTurn = textureLod(nearlandsNormals, nearlandsPicture / ${vector([COLUMNS, ROWS])}, nearlandsMip);
normal = normalize(mat3(nearlandsX, nearlandsY, nearlandsZ) * (nearlandsTurn.rgb * 2.0 - nearlandsTurn.a));`

const READ_GLOW = `
totalEmissiveRadiance *= textureLod(nearlandsGlow, nearlandsPicture / ${vector([COLUMNS, ROWS])}, nearlandsMip).rgb / nearlandsColour.a;`

/** The card for the light would shade half of the card for the eye, so all of it is as shaded as the air above it. */
const SHADE_FROM_TOP = `
#ifdef USE_SHADOWMAP
worldPosition = modelMatrix * vec4(nearlandsTop, 1.0);
#endif`

export function dressPlant(inputs: PlantInputs): Dress {
  const { impostor, wind } = inputs
  const shared = impostor ? FOR_IMPOSTORS : ''
  const shape: Patch = {
    vertex: [`${DECLARATIONS}\n${shared}`, mainCode(inputs)],
    fragment: [
      `${BATCH_GLSL.fragment}\n${shared}\n${impostor ? 'uniform sampler2D nearlandsColours, nearlandsNormals, nearlandsGlow;' : ''}`,
      `${impostor ? READ_PICTURE : ''}\nnearlandsClipInstance();`,
    ],
    after: impostor && {
      normal_fragment_maps: READ_NORMAL,
      worldpos_vertex: SHADE_FROM_TOP,
      emissivemap_fragment: impostor.glow ? READ_GLOW : '',
    },
    uniforms: {
      nearlandsInstances: inputs.instances,
      nearlandsRuns: inputs.runs,
      nearlandsPart: { value: inputs.part },
      nearlandsPartNormal: { value: inputs.partNormal },
      ...(impostor?.glow && { nearlandsGlow: { value: impostor.glow } }),
      ...(wind && { nearlandsPush: wind.push, nearlandsDrift: wind.drift }),
      ...(impostor && { nearlandsColours: { value: impostor.colours }, nearlandsNormals: { value: impostor.normals } }),
    },
  }
  const tint = 'diffuseColor.rgb *= nearlandsColour.rgb / nearlandsColour.a;'
  return dressWith(shape, impostor ? { ...shape, after: { ...shape.after, color_fragment: tint } } : shape)
}

export function showNormals(material: Material): Material {
  material.onBeforeCompile = (shader) => {
    const [declared, facing] = ['varying vec3 turn;\n', 'normalize(turn) * (gl_FrontFacing ? 0.5 : -0.5) + 0.5']
    shader.vertexShader = declared + shader.vertexShader.replace('#include <begin_vertex>', '$&\nturn = normal;')
    shader.fragmentShader =
      declared + shader.fragmentShader.replace('#include <opaque_fragment>', `gl_FragColor = vec4(${facing}, 1.0);`)
  }
  return material
}
