import { PAINT_CORE } from '../../land/paint.js'
import { palette, rgbOf } from '../../palette.js'

// The GLSL that all share. Positions are measured from the eye, which keeps float32 precise however far the hero walks.
export interface Source {
  vertex: string
  fragment: string
}

/** The ground's patterns repeat within this many metres. */
export const PERIOD = 2048

const COLOURS = Object.entries(palette)
  .map(([name, colour]) => `const vec3 ${name.toUpperCase()} = vec3(${rgbOf(colour)}) / 255.0;`)
  .join('\n')

export const COMMON = /* glsl */ `#version 300 es
precision highp float;
${COLOURS}
uniform mat4 uMatrix;
uniform vec3 uOrigin;
uniform vec3 uHero;
uniform vec3 uTarget;
uniform vec3 uPaintCentre;
uniform vec3 uSoilOrigin;
// The eye's place within the PERIOD, and its height.
uniform vec3 uEye;
uniform float uNight;
uniform vec2 uLean;
uniform float uTime;
uniform float uHaze;
uniform float uZoom;
uniform float uBrightness;

vec3 skyAlong(vec3 direction) {
  float up = smoothstep(0.0, 0.4, direction.z);
  return mix(mix(HAZE, SKY, up), mix(vec3(0.17, 0.21, 0.38), vec3(0.04, 0.06, 0.17), up), uNight) * uBrightness;
}
// Thin over all that lies beyond the hero, and thick at the end of sight.
float hazeAt(vec3 place) {
  float beyond = max(length(place) - uZoom, 0.0);
  return mix(0.85 * beyond / (beyond + 9000.0), 1.0, smoothstep(uHaze * 0.6, uHaze * 0.97, beyond));
}
// At night the hero carries a light.
vec3 lightOf(float sun, vec3 place) {
  vec3 day = mix(vec3(0.56, 0.64, 0.8), vec3(1.1, 1.06, 0.97), sun);
  vec3 away = (place - uHero) / (6.0 + uZoom * 0.04);
  vec3 night = mix(vec3(0.17, 0.23, 0.44), vec3(0.3, 0.38, 0.6), sun) + vec3(0.8, 0.56, 0.2) / (1.0 + dot(away, away));
  return mix(day, night, uNight) * uBrightness;
}
`

export const PAINT = /* glsl */ `
uniform sampler2D uPaint;
vec4 paintAt(vec2 place) {
  vec2 offset = place - uPaintCentre.xy;
  return textureLod(uPaint, offset / (abs(offset) + ${PAINT_CORE}.0) * 0.5 + 0.5, 0.0);
}
`

export const SKY: Source = {
  vertex: /* glsl */ `${COMMON}
in vec3 aPosition;
out vec3 vDirection;
void main() {
  vDirection = aPosition;
  gl_Position = (uMatrix * vec4(aPosition, 1.0)).xyww * vec4(1.0, 1.0, 0.999999, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
in vec3 vDirection;
out vec4 colour;
void main() {
  colour = vec4(skyAlong(normalize(vDirection)), 1.0);
}`,
}

export const LINES: Source = {
  vertex: /* glsl */ `${COMMON}
in vec3 aPosition;
in vec3 aColour;
out vec3 vColour;
void main() {
  vColour = aColour;
  gl_Position = uMatrix * vec4((uOrigin + aPosition) * 0.98, 1.0);
}`,
  fragment: /* glsl */ `${COMMON}
in vec3 vColour;
out vec4 colour;
void main() {
  colour = vec4(vColour, 1.0);
}`,
}
