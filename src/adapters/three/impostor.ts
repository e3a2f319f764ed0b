// A model as pictures from all round. The shaders lay the one that is nearest to the view on a card in the model's space.

import {
  Box3,
  type BufferGeometry,
  Color,
  DoubleSide,
  FrontSide,
  LinearMipmapLinearFilter,
  type Material,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  type MeshStandardMaterial,
  type Object3D,
  OrthographicCamera,
  PlaneGeometry,
  type RenderTarget,
  Scene,
  SRGBColorSpace,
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
function placeOfPicture({ centre, extents, radius }: Omit<Impostor, 'colours' | 'normals'>, at: number): Matrix4 {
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
function materialFor(model: Material): Material {
  const { type, roughness, metalness, shininess, specular, gradientMap, fog } = model as Material &
    Record<string, unknown>
  const Sort = (type.endsWith('ShaderMaterial') ? MeshBasicMaterial : model.constructor) as new () => Material
  const given = Object.entries({ roughness, metalness, shininess, specular, gradientMap, fog })
  const own = Object.fromEntries(given.filter(([, value]) => value !== undefined))
  return Object.assign(new Sort(), own, { side: FrontSide, shadowSide: DoubleSide })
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
  const targets = [{ ...sampling, colorSpace: SRGBColorSpace }, sampling].map(
    (options) => new WebGLRenderTarget(COLUMNS * PICTURE, ROWS * PICTURE, options),
  )
  const bake = (): void => {
    for (const [i, make] of [unlit, (material: Material) => showNormals(unlit(material))].entries())
      draw(
        renderer,
        targets[i],
        parts.map(({ material }, k) => new Mesh(shapes[k], eachMaterial(material, make))),
        places,
      )
  }
  bake()
  const card = new PlaneGeometry(2, 2)
  card.boundingBox = box
  impostors.set(card, { ...bounds, colours: targets[0].texture, normals: targets[1].texture })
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
  return Object.assign(new Mesh(card, materialFor([largest.material].flat()[0])), { layers: largest.layers })
}
