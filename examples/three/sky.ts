// The sky, the lakes and the light, which all follow the camera.
import {
  BackSide,
  type Camera,
  CircleGeometry,
  Color,
  DirectionalLight,
  FogExp2,
  HemisphereLight,
  Mesh,
  MeshPhongMaterial,
  type Scene,
  ShaderMaterial,
  SphereGeometry,
  Vector3,
} from 'three'

const HAZE = new Color('#bfd2e6')
const TO_SUN = new Vector3(0.75, 0.55, 0.2).normalize()

export const sun = new DirectionalLight('#ffe6c2', 3.6)
sun.castShadow = true
sun.shadow.mapSize.set(2048, 2048)
sun.shadow.camera.far = 4000
sun.shadow.bias = -0.00005

const dome = new Mesh(
  new SphereGeometry(60_000),
  new ShaderMaterial({
    side: BackSide,
    depthWrite: false,
    uniforms: { haze: { value: HAZE }, toSun: { value: TO_SUN } },
    vertexShader:
      'varying vec3 ray; void main() { ray = position; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }',
    fragmentShader: `varying vec3 ray; uniform vec3 haze, toSun;
      void main() {
        vec3 way = normalize(ray);
        float lift = pow(max(way.y, 0.0), 0.55), glow = max(dot(way, toSun), 0.0);
        gl_FragColor = vec4(mix(haze, vec3(0.06, 0.22, 0.62), min(lift * 1.3, 1.0)) + vec3(1.0, 0.8, 0.5) * (pow(glow, 14.0) * lift + pow(glow, 900.0)), 1.0);
        #include <colorspace_fragment>
      }`,
  }),
)
const lakes = new Mesh(
  new CircleGeometry(55_000, 48).rotateX(-Math.PI / 2),
  new MeshPhongMaterial({ color: '#2a6a92', specular: '#887755', shininess: 60 }),
)

export function addSky(scene: Scene): void {
  scene.fog = new FogExp2(HAZE, 1 / 25_000)
  scene.add(dome, lakes, sun, sun.target, new HemisphereLight('#9dbfff', '#4a4a30', 1.6))
}

export function moveSky(camera: Camera, ground: number): void {
  // Shadows are sharp on foot, and reach far from the air.
  const reach = Math.min(110 * 2 ** Math.ceil(Math.log2(1 + (camera.position.y - ground) / 25) - 0.5), 880)
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach })
  sun.shadow.normalBias = reach / 800
  dome.position.copy(camera.position)
  lakes.position.copy(camera.position).setY(0)
  const centre = camera
    .getWorldDirection(sun.target.position)
    .multiplyScalar(reach * 0.6)
    .add(camera.position)
    .setY(ground)
  // In whole texels as the sun sees them, or the shadows would crawl.
  const [texel, turn] = [(reach * 2) / sun.shadow.mapSize.x, sun.shadow.camera.quaternion]
  centre.applyQuaternion(turn.clone().invert()).divideScalar(texel).round().multiplyScalar(texel).applyQuaternion(turn)
  sun.position.copy(centre).addScaledVector(TO_SUN, 2500)
}
