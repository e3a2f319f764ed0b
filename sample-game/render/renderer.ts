import { Geometry, WebGLRenderer } from 'pixi.js'
import type { Game } from '../game/state.js'
import { palette } from '../palette.js'
import { viewGround } from './ground.js'
import { viewPlants } from './plants.js'
import type { View } from './stage.js'
import { addMesh, aimStage, createStage, type Stage, showMesh } from './stage.js'
import { viewThings } from './things.js'

export interface Renderer {
  stage: Stage
  /** Whether WebGL runs without a graphics card. */
  software: boolean
  draw(game: Game, resolution: number): void
}

/** A wall of sky that stands north of the eye, and a floor for when it looks steeply down. */
const skyGeometry = (): Geometry =>
  new Geometry({
    attributes: {
      aPosition: { buffer: [-9, 1, 9, 9, 1, 9, -9, 1, -1, 9, 1, -1, -9, -9, -1, 9, -9, -1], format: 'float32x3' },
    },
    indexBuffer: new Uint16Array([0, 1, 2, 1, 3, 2, 2, 3, 4, 3, 5, 4]),
  })

/** Undefined without WebGL2. */
function probeWebGL(): { software: boolean } | undefined {
  const gl = document.createElement('canvas').getContext('webgl2')
  if (!gl) return undefined
  const name = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER)
  gl.getExtension('WEBGL_lose_context')?.loseContext()
  return { software: /swiftshader|llvmpipe|software|basic render/i.test(name) }
}

/** After a lost context, Pixi uploads everything again from the arrays that the meshes and textures keep. */
export async function createRenderer(canvas: HTMLCanvasElement): Promise<Renderer | undefined> {
  const webGL = probeWebGL()
  if (!webGL) return undefined
  const pixi = new WebGLRenderer()
  await pixi.init({ canvas, antialias: !webGL.software, depth: true, background: palette.haze })
  const stage = createStage()
  const sky = addMesh(stage, 'sky', skyGeometry())
  const drawThings = viewThings(stage)
  let viewed: Game | undefined
  let views: View[] = []

  const draw = (game: Game, resolution: number): void => {
    const { width, height, eye } = game.camera
    const [columns, rows] = [Math.ceil(width * resolution), Math.ceil(height * resolution)]
    if (canvas.width !== columns || canvas.height !== rows) pixi.resize(columns, rows)
    if (game !== viewed) {
      for (const view of views) view.destroy()
      viewed = game
      views = [
        viewGround(pixi, stage, game),
        viewPlants(stage, game, 'grass', [0, 1]),
        viewPlants(stage, game, 'woods', [0, 1, 2]),
        viewPlants(stage, game, 'wilds', [1, 2, 3, 4]),
      ]
    }
    aimStage(stage, game)
    for (const view of views) view.update()
    drawThings(game)
    showMesh(sky, game, eye, 12)
    if (!pixi.context.isLost) pixi.render(stage.root)
  }
  return { stage, software: webGL.software, draw }
}
