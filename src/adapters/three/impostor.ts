// A model as pictures from all round. The shaders lay the one that is nearest to the view on a card in the model's space.

import {
  Box3,
  type BufferGeometry,
  Color,
  type ColorSpace,
  DoubleSide,
  FrontSide,
  LinearMipmapLinearFilter,
  type Material,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type MeshStandardMaterial,
  NoColorSpace,
  type Object3D,
  OrthographicCamera,
  PlaneGeometry,
  type RenderTarget,
  Scene,
  SRGBColorSpace,
  type Texture,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three'
import type { Impostor } from './backend.js'
import { eachMaterial } from './inherit.js'
import { flatten, meshesIn } from './parts.js'

/** The atlas has a column for each step round the y axis, and a row for each step from below it to above. */
export const COLUMNS = 12
export const ROWS = 7
export const STEP = Math.PI / 6
export const PICTURE = 128
/** A picture's empty rim, which keeps the mipmaps of its neighbours apart. */
export const MARGIN = 1.08
/** Coarser mipmaps would let a thin model fade away. */
export const COARSEST_MIP = 4

export const impostors = new WeakMap<BufferGeometry, Impostor>()

/** What both renderers have. */
export type Baker = Pick<
  WebGLRenderer,
  'autoClear' | 'domElement' | 'getClearAlpha' | 'getClearColor' | 'render' | 'setClearColor'
> & { getRenderTarget(): RenderTarget | null; setRenderTarget(target: RenderTarget | null): void }

/** From the model's space to its square of the atlas, which is 2 wide. The shaders do the same sums. */
function placeOfPicture(
  { centre, extents, radius }: Pick<Impostor, 'centre' | 'extents' | 'radius'>,
  at: number,
): Matrix4 {
  const [column, row] = [at % COLUMNS, Math.floor(at / COLUMNS)]
  const front = new Vector3().setFromSphericalCoords(1, Math.PI - row * STEP, column * STEP)
  const right = new Vector3(Math.cos(column * STEP), 0, -Math.sin(column * STEP))
  const top = front.clone().cross(right)
  const halfAlong = ({ x, y, z }: Vector3): number =>
    Math.max(Math.min(extents.dot(new Vector3(Math.abs(x), Math.abs(y), Math.abs(z))), radius), radius / PICTURE) *
    MARGIN
  return new Matrix4()
    .makeScale(1 / halfAlong(right), 1 / halfAlong(top), 1 / radius)
    .setPosition(column * 2 + 1, row * 2 + 1, -2)
    .multiply(new Matrix4().makeBasis(right, top, front).transpose())
    .multiply(new Matrix4().makeTranslation(centre.clone().negate()))
}

function unlit(material: Material): MeshBasicMaterial {
  const {
    color,
    map = null,
    alphaMap = null,
    vertexColors,
    side,
    transparent,
    alphaTest,
  } = material as MeshStandardMaterial
  const basic = new MeshBasicMaterial({ color: color ?? 'white', map, alphaMap, vertexColors, side, toneMapped: false })
  const { colorNode, opacityNode } = material as { colorNode?: unknown; opacityNode?: unknown }
  return Object.assign(
    basic,
    { alphaTest: alphaTest || (transparent ? 0.5 : 0) },
    colorNode && { colorNode },
    opacityNode && { opacityNode },
  )
}

function glowOf(material: Material): number {
  const { emissive, emissiveIntensity } = material as MeshStandardMaterial
  return emissive ? Math.max(emissive.r, emissive.g, emissive.b) * emissiveIntensity : 0
}

/** A material that shows only how another glows, as a share of the brightest, and has its cut-outs. */
function glowing(material: Material, brightest: number): Material {
  const { emissive = 'black', emissiveMap = null, emissiveIntensity = 0 } = material as MeshStandardMaterial
  const { map, alphaMap, alphaTest, side } = unlit(material)
  const glow = { emissive, emissiveMap, emissiveIntensity: emissiveIntensity / brightest }
  return new MeshLambertMaterial({ ...glow, color: 'black', map, alphaMap, alphaTest, side, toneMapped: false })
}

/** three's loaders hand out a texture at once, and raise its version once they have filled it. */
function emptyTexturesOf(material: Material): Texture[] {
  const { map, alphaMap, emissiveMap } = material as MeshStandardMaterial
  return [map, alphaMap, emissiveMap].filter((texture): texture is Texture => texture?.version === 0)
}

function shapeOf(part: Mesh): BufferGeometry {
  const geometry = flatten(part)
  const faceted = [part.material].flat().some((material) => (material as MeshStandardMaterial).flatShading)
  if (!faceted && geometry.attributes.normal) return geometry
  const split = geometry.toNonIndexed()
  split.computeVertexNormals()
  return split
}

function draw(renderer: Baker, target: RenderTarget, meshes: Mesh[], places: Matrix4[]): void {
  const scene = new Scene()
  for (const matrix of places)
    for (const { geometry, material } of meshes)
      scene.add(Object.assign(new Mesh(geometry, material), { matrix, matrixAutoUpdate: false }))
  const before = [renderer.getRenderTarget(), renderer.getClearColor(new Color()), renderer.getClearAlpha()] as const
  const { autoClear } = renderer
  renderer.autoClear = true
  renderer.setRenderTarget(target)
  renderer.setClearColor(0, 0)
  renderer.render(scene, new OrthographicCamera(0, COLUMNS * 2, ROWS * 2, 0, 0.5, 3.5))
  renderer.setRenderTarget(before[0])
  renderer.setClearColor(before[1], before[2])
  renderer.autoClear = autoClear
  for (const { geometry, material } of meshes) for (const thing of [geometry, material].flat()) thing.dispose()
}

/** A material of the model's own sort, which takes its colour and its normals from the atlas. */
function materialFor(model: Material, brightest: number): Material {
  const { type, roughness, metalness, shininess, specular, gradientMap, fog } = model as Material &
    Record<string, unknown>
  const Sort = (type.endsWith('ShaderMaterial') ? MeshBasicMaterial : model.constructor) as new () => Material
  const given = Object.entries({ roughness, metalness, shininess, specular, gradientMap, fog })
  const own = Object.fromEntries(given.filter(([, value]) => value !== undefined))
  const material = Object.assign(new Sort(), own, { side: FrontSide, shadowSide: DoubleSide })
  if (brightest > 0 && 'emissive' in material)
    Object.assign(material, { emissive: new Color('white'), emissiveIntensity: brightest })
  return material
}

/** `showNormals` makes a material draw its geometry's normals, from 0 to 1, in place of its colour. */
export function bakeImpostor(renderer: Baker, model: Object3D, showNormals: (material: Material) => Material): Mesh {
  const parts = meshesIn(model, 'the model')
  const shapes = parts.map(shapeOf)
  const points = shapes.flatMap(({ attributes: { position } }) =>
    Array.from({ length: position.count }, (_, i) => new Vector3().fromBufferAttribute(position, i)),
  )
  const box = new Box3().setFromPoints(points)
  const centre = box.getCenter(new Vector3())
  const radius = points.reduce((most, point) => Math.max(most, point.distanceTo(centre)), 1e-6)
  const bounds = { centre, radius, extents: box.getSize(new Vector3()).divideScalar(2) }
  const places = Array.from({ length: COLUMNS * ROWS }, (_, at) => placeOfPicture(bounds, at))
  const sampling = { generateMipmaps: true, minFilter: LinearMipmapLinearFilter }
  const materials = parts.flatMap(({ material }) => material)
  const brightest = Math.max(...materials.map(glowOf))
  const passes: [(material: Material) => Material, ColorSpace][] = [
    [unlit, SRGBColorSpace],
    [(material) => showNormals(unlit(material)), NoColorSpace],
  ]
  if (brightest > 0) passes.push([(material) => glowing(material, brightest), SRGBColorSpace])
  const targets = passes.map(
    ([, colorSpace]) => new WebGLRenderTarget(COLUMNS * PICTURE, ROWS * PICTURE, { ...sampling, colorSpace }),
  )
  let awaited: Texture[] = []
  const bake = (): void => {
    awaited = materials.flatMap(emptyTexturesOf)
    for (const [i, [make]] of passes.entries()) {
      const meshes = parts.map(({ material }, k) => new Mesh(shapes[k], eachMaterial(material, make)))
      draw(renderer, targets[i], meshes, places)
    }
  }
  const refresh = (): void => {
    if (awaited.length > 0 && awaited.some(({ version }) => version > 0)) bake()
  }
  bake()
  const card = new PlaneGeometry(2, 2)
  const [colours, normals, glow] = targets.map(({ texture }) => texture)
  card.boundingBox = box
  impostors.set(card, { ...bounds, colours, normals, glow, refresh })
  renderer.domElement.addEventListener('webglcontextrestored', bake)
  card.addEventListener('dispose', () => {
    renderer.domElement.removeEventListener('webglcontextrestored', bake)
    for (const target of targets) target.dispose()
  })
  const largest =
    parts[
      shapes.reduce(
        (best, { attributes }, i) => (attributes.position.count > shapes[best].attributes.position.count ? i : best),
        0,
      )
    ]
  return Object.assign(new Mesh(card, materialFor([largest.material].flat()[0], brightest)), { layers: largest.layers })
}
