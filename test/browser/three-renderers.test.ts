// The functions given to `inPage` run in test/fixtures/renderers, whose names are globals there.
import { afterAll, expect, onTestFinished } from 'vitest'
import { launch, openPage, screenshot, serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

/** The least revision that the adapter takes. */
const THREE_177 = { resolve: { alias: [{ find: /^three(?=\/|$)/, replacement: 'three177' }] } }
let opened
afterAll(() => opened?.then(([site, browser]) => browser.close().then(site.close)))

async function inPage(work, input = undefined, picture = undefined, url = undefined) {
  opened ??= Promise.all([serveBuilt('test/fixtures/renderers', ['index.html']), launch()])
  const [site, browser] = await opened
  const { page, errors } = await openPage(browser, { viewport: { width: 800, height: 500 } })
  page.on(
    'console',
    (said) => said.type() === 'warning' && /GL_INVALID|WGSL|TSL|Invalid/.test(said.text()) && errors.push(said.text()),
  )
  await page.goto(url ?? site.url)
  const result = await page.evaluate(work, input)
  if (picture) await screenshot(page, picture)
  await page.close()
  expect(errors).toEqual([])
  return result
}

testWithChromium(
  'one scene is nearly the same on every renderer, far out, with z up, and in any depth or precision',
  async () => {
    const cases = [
      ['webgpu', {}],
      ['fallback', {}],
      ['webgl', { far: 16_000_000, precision: 'mediump', logarithmicDepthBuffer: true }],
      ['webgpu', { far: 1_600_000, up: 'z', reversedDepthBuffer: true }],
      ['webgl', { up: 'z', reversedDepthBuffer: true }],
    ]
    const shares = await inPage(
      async (cases) => {
        const pictures = []
        for (const one of [['webgl', {}], ...cases]) pictures.push(show(await (await createValley(...one)).draw()))
        return [
          pictures[0].filter(isLit).length / pictures[0].length,
          ...pictures.slice(1).map((other) => differing(pictures[0], other)),
        ]
      },
      cases,
      'three-renderers',
    )
    expect(shares[0]).toBeGreaterThan(0.7)
    expect(shares.slice(1, 3).filter((share) => share > 0.01)).toEqual([])
    // With z up a cell is cut the other way, and far out three's own shadows are rounded.
    expect(shares.slice(3).filter((share) => share > 0.06)).toEqual([])
  },
)

testWithChromium('layers show by paint, slope and height, under imagery, in one draw call', async () => {
  const found = await inPage(async () => {
    const { world, step, draw, look, point, renderer, showLandscape } = await createStage()
    const land = addLandscape(world, { reach: 300, heights: sourceOf((u) => Math.min(Math.max(u - 10, 0), 20)) })
    const soil = addGroundTexture(world, land, { name: 'soil', size: 256 })
    const photo = addGroundTexture(world, land, { name: 'photo', size: 256 })
    const layers = [
      { color: 'red' },
      { color: 'lime' },
      { color: 'blue', slope: [30, 90] },
      { color: 'white', height: [15, 99] },
    ]
    showLandscape(world, land, new THREE.MeshBasicMaterial(), { layers, weights: soil, imagery: photo })
    await paintGround(world, soil, [-30, 0, -9, -20, 0, 9], (rgba) => rgba.set([255]))
    await paintGround(world, photo, [44, 0, -9, 70, 0, 9], (rgba) => rgba.set([10, 128, 200, 255]))
    look(point(0, -0.01, 100), point(0, 0, 0))
    await step(20)
    const picture = await draw()
    const at = (u, h) => picture[80 * WIDTH + Math.round(128 + (u * 138.56) / (100 - h))]
    return [at(0, 0), at(-25, 0), at(18, 8), at(36, 20), at(55, 20), renderer.info.render.calls]
  })
  expect(found).toEqual([[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255], [10, 128, 200], 1])
})

testWithChromium("an impostor's outline and brightness stay close to its model's from every side", async () => {
  const views = await inPage(
    async () => {
      const { world, step, draw, look, point, scene, renderer, camera, plant, showBatch, impostorOf } =
        await createStage()
      const tree = createTree()
      const shown = [tree, impostorOf(renderer, tree)].map(
        (model, i) => plant(`${i}`, [[0, 0, 0, 1]]) && showBatch(world, `${i}`, [model]),
      )
      scene.add(new THREE.DirectionalLight('white', 2.5).translateX(2), new THREE.AmbientLight('white', 0.8))
      Object.assign(camera, { fov: 5 }).updateProjectionMatrix()
      const found = []
      for (let i = 0; i < 40; i++) {
        look(new THREE.Vector3().setFromSphericalCoords(200, Math.acos(1 - (i + 0.5) / 20), i * 2.4), point(0, 0, 5))
        await step()
        const pictures = []
        for (const group of shown) {
          for (const other of shown) other.visible = other === group
          pictures.push(await draw())
        }
        if (i % 10 === 7) pictures.forEach(show)
        const [a, b] = pictures.map((picture) => picture.map(isLit))
        const [model, card] = pictures
          .map((picture) => picture.filter(isLit).flat())
          .map((all) => all.reduce((sum, value) => sum + value) / all.length)
        found.push([a.filter((lit, k) => lit && b[k]).length / a.filter((lit, k) => lit || b[k]).length, card / model])
      }
      return found
    },
    undefined,
    'three-impostors',
  )
  const [overlaps, ratios] = [0, 1].map((k) => views.map((view) => view[k]).sort())
  expect([overlaps[0] > 0.75, overlaps[20] > 0.85, ratios[0] > 0.85, ratios[39] < 1.15]).toEqual([
    true,
    true,
    true,
    true,
  ])
})

for (const kind of ['webgl', 'webgpu']) {
  testWithChromium(
    `on ${kind}, wind bends a plant by its height with its shadow, and lights see casters off screen`,
    async () => {
      const found = await inPage(
        async (kind) => {
          const results = {}
          for (const Light of [THREE.DirectionalLight, THREE.SpotLight, THREE.PointLight]) {
            const { world, step, draw, look, point, scene, plant, showBatch, showLandscape, addCamera } =
              await createStage(kind)
            const light = Object.assign(new Light('white', 3), { castShadow: true, decay: 0 })
            if (light.isDirectionalLight)
              Object.assign(light.shadow.camera, { left: -30, right: 30, top: 30, bottom: -30 })
            light.position.copy(point(0, -60, 30))
            scene.add(light)
            addCamera(world, light)
            showLandscape(
              world,
              addLandscape(world, { reach: 200, heights: sourceOf(() => 0) }),
              new THREE.MeshLambertMaterial(),
            )
            const pole = new THREE.Mesh(
              new THREE.BoxGeometry(1, 10, 1, 1, 8).translate(0, 5, 0),
              new THREE.MeshBasicMaterial({ color: 'red' }),
            )
            const wind = { direction: { x: 2, z: 0 }, strength: 0 }
            plant('behind', [[0, -40, 12]])
            plant('seen', [[-12, 4, 0]])
            showBatch(world, 'behind', [pole], { wind })
            showBatch(world, 'seen', [pole], { wind, shadows: 0 })
            look(point(0, -18, 16), point(0, 0, 2))
            const measure = async () => {
              await step(10)
              const picture = show(await draw())
              const places = (test) => picture.flatMap((pixel, i) => (i > WIDTH * 30 && test(pixel) ? [i % WIDTH] : []))
              const [red, shade] = [places(([r, g]) => r > 200 && g < 9), places((pixel) => !isLit(pixel))]
              return {
                top: red[0],
                foot: red.at(-1),
                shade: shade.length,
                middle: shade.reduce((sum, x) => sum + x, 0) / shade.length,
              }
            }
            const calm = await measure()
            wind.strength = 0.5
            results[light.type] = [calm, await measure()]
          }
          return results
        },
        kind,
        `three-wind-${kind}`,
      )
      for (const [calm, windy] of Object.values(found)) {
        expect(calm.shade).toBeGreaterThan(300)
        expect([Math.abs(calm.middle - 128) < 2, windy.middle > calm.middle + 2, windy.top > calm.top + 3]).toEqual([
          true,
          true,
          true,
        ])
        expect(windy.foot).toBe(calm.foot)
      }
    },
  )

  testWithChromium(
    `on ${kind}, a game's shader gets the place, the model's vertex and a number that stays`,
    async () => {
      const [before, after] = await inPage(async (kind) => {
        const { world, step, draw, look, point, plant, showBatch, nearlands } = await createStage(kind)
        const material = new THREE.MeshBasicMaterial()
        const { varying, vec3, step: edge } = TSL
        if (nearlands)
          material.colorNode = varying(vec3(nearlands.random, edge(512, nearlands.place.x), nearlands.local.z.div(4)))
        material.onBeforeCompile = (shader) => {
          const mine = 'mine = vec3(nearlands.random, step(512.0, nearlands.place.x), nearlands.local.z / 4.0);'
          shader.vertexShader = `varying vec3 mine;\n${shader.vertexShader.replace('#include <begin_vertex>', `$&\n${mine}`)}`
          shader.fragmentShader = 'varying vec3 mine; void main() { gl_FragColor = vec4(mine, 1.0); }'
        }
        const cluster = plant('sign', [
          [400, 0, 0],
          [506, 0, 0],
          [518, 0, 0],
        ])
        showBatch(world, 'sign', [new THREE.Mesh(new THREE.PlaneGeometry(8, 8), material).translateZ(4)])
        const colours = []
        // The origin jumps between the two, and the instances change their slots.
        for (const x of [511.9, 512.1]) {
          look(point(x, -30, 0), point(x, 0, 0))
          await step(2)
          const picture = await draw()
          colours.push([96, 160].map((column) => picture[80 * WIDTH + column]))
          const set = componentsOf(world).Cluster.instances[cluster]
          set.remove(0)
          await set.rebuild()
        }
        return colours
      }, kind)
      expect(after).toEqual(before)
      expect([before[0].slice(1), before[1].slice(1), before[0][0] === before[1][0]]).toEqual([
        [0, 255],
        [255, 255],
        false,
      ])
    },
  )
}

for (const passes of ['Bokeh and Outline', 'GTAO, Bokeh and Outline (0.177)']) {
  testWithChromium(`the ${passes} passes see the ground and the plants as they see plain meshes`, async () => {
    const old = passes.includes('GTAO')
      ? await serveBuilt('test/fixtures/renderers', ['index.html'], THREE_177)
      : undefined
    onTestFinished(() => old?.close())
    const found = await inPage(
      async () => {
        const pictures = []
        for (const plain of [true, false]) {
          const { world, step, read, look, point, scene, camera, renderer, plant, showBatch, showLandscape } =
            await createStage()
          const [material, box] = [new THREE.MeshLambertMaterial(), new THREE.BoxGeometry(8, 8, 8).translate(0, 4, 0)]
          const places = [
            [-9, 0, 0],
            [7, 14, 0],
          ]
          const boxes = plain ? new THREE.Group() : showBatch(world, 'box', [new THREE.Mesh(box, material)])
          if (plain) {
            for (const place of places) boxes.add(new THREE.Mesh(box, material).translateOnAxis(point(...place), 1))
            scene.add(boxes, new THREE.Mesh(new THREE.PlaneGeometry(128, 128).rotateX(-Math.PI / 2), material))
          } else {
            plant('box', places)
            showLandscape(
              world,
              addLandscape(world, { heights: sourceOf(() => 0), extent: [-64, 0, -64, 64, 0, 64] }),
              material,
            )
          }
          scene.add(new THREE.DirectionalLight('white', 2).translateX(0.5), new THREE.AmbientLight())
          look(point(0, -22, 14), point(0, 0, 3))
          await step(12)
          const passes = [
            undefined,
            ...(THREE.REVISION === '177'
              ? [new GTAOPass(scene, camera, WIDTH, HEIGHT, undefined, { radius: 4, thickness: 9 })]
              : []),
            new BokehPass(scene, camera, { focus: 22, aperture: 0.002, maxblur: 0.04 }),
            new OutlinePass(new THREE.Vector2(WIDTH, HEIGHT), scene, camera, [boxes]),
          ]
          for (const pass of passes) {
            const composer = new EffectComposer(renderer, new THREE.WebGLRenderTarget(WIDTH, HEIGHT))
            composer.renderToScreen = false
            for (const one of [new RenderPass(scene, camera), pass]) if (one) composer.addPass(one)
            composer.render()
            pictures.push(show(await read(composer.readBuffer)))
          }
        }
        const half = pictures.length / 2
        return pictures
          .slice(1, half)
          .map((picture, i) => [differing(picture, pictures[0], 12), differing(picture, pictures[half + i + 1], 12)])
      },
      undefined,
      'three-passes',
      old?.url,
    )
    for (const [effect, off] of found) expect([effect > 0.008, off < effect / 5]).toEqual([true, true])
  })
}

testWithChromium(
  "an array camera's views, a part's layers and copies, its depth material and its uniforms hold",
  async () => {
    const found = await inPage(async () => {
      const { world, step, draw, look, point, camera, scene, plant, showBatch, addCamera, errors } = await createStage()
      const count = async (channel, eye) => (await draw(eye)).filter((pixel) => pixel[channel] > 128).length
      const material = new THREE.MeshBasicMaterial()
      material.onBeforeCompile = (shader) => {
        shader.uniforms.glow = { value: 0 }
        shader.fragmentShader = 'uniform float glow; void main() { gl_FragColor = vec4(1.0 - glow, glow, 0.0, 1.0); }'
        material.userData.shader = shader
      }
      const copies = new THREE.InstancedMesh(new THREE.BoxGeometry(2, 2, 2), material, 3).translateY(1)
      for (let i = 0; i < 3; i++) copies.setMatrixAt(i, new THREE.Matrix4().makeTranslation(i * 4 - 4, i, 0))
      look(point(0, -15, 0), point(0, 0, 0))
      scene.add(copies)
      const results = { plain: await count(0) }
      const hidden = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshBasicMaterial({ color: 'blue' }))
      hidden.layers.set(3)
      hidden.customDepthMaterial = Object.assign(new THREE.MeshDepthMaterial(), { name: 'mine' })
      plant(
        'thing',
        [
          [0, 0, 0],
          [0, -60, 0],
        ],
        { lodDistances: [30, 500] },
      )
      const shown = showBatch(world, 'thing', [new THREE.Group().add(copies, hidden, new THREE.Points())])
      await step(2)
      Object.assign(results, {
        batch: await count(0),
        blue: await count(2),
        depth: shown.children[1].customDepthMaterial.name,
      })
      camera.layers.enable(3)
      results.blueOnItsLayer = await count(2)
      const views = [0, 1].map((i) =>
        Object.assign(camera.clone().rotateY(i * Math.PI), { viewport: new THREE.Vector4(i * 128, 0, 128, 160) }),
      )
      const array = new THREE.ArrayCamera(views)
      addCamera(world, array)
      await step(2)
      await draw(array)
      material.userData.shader.uniforms.glow.value = 1
      const picture = await draw(array)
      const halves = [0, 1].map((half) => picture.filter(([, green], i) => green > 128 && (i >> 7) % 2 === half).length)
      return { ...results, halves, stale: await count(0, array), errors: errors.map(({ message }) => message) }
    })
    expect(found).toMatchObject({
      batch: found.plain,
      blue: 0,
      depth: 'mine',
      stale: 0,
      errors: [expect.stringMatching(/Points "" is not drawn/)],
    })
    expect(Math.min(found.plain, found.blueOnItsLayer, ...found.halves)).toBeGreaterThan(20)
  },
)

testWithChromium('discard is compiled only for a hole, an extent or a fade, and no varying is flat', async () => {
  const found = await inPage(async () => {
    const { world, step, draw, look, point, renderer, plant, showBatch, showLandscape } = await createStage()
    const land = addLandscape(world, { reach: 200, heights: sourceOf(() => 0) })
    const sources = () =>
      renderer.info.programs.map(({ fragmentShader }) => renderer.getContext().getShaderSource(fragmentShader))
    const discarding = async () => {
      await step(9)
      await draw()
      return sources().filter((source) => !source.includes('#define NEARLANDS_NO_DISCARD')).length
    }
    showLandscape(world, land, new THREE.MeshBasicMaterial())
    plant('plain', [[0, 0, 0]])
    showBatch(world, 'plain', [createTree()])
    look(point(0, -30, 20), point(0, 0, 0))
    const counts = [await discarding()]
    await editLandscape(world, land, [0, 0, 0, 3, 0, 3], () => NaN)
    counts.push(await discarding())
    plant('fading', [[9, 0, 0]], { lodDistances: [99], lodFade: 0.2 })
    showBatch(world, 'fading', [createTree()])
    return [...counts, await discarding(), sources().some((source) => /\bflat\s+in\b/.test(source))]
  })
  expect(found).toEqual([0, 1, 2, false])
})

for (const kind of ['webgl', 'webgpu']) {
  testWithChromium(`on ${kind}, turned and mirrored instances with a normal map look as meshes do`, async () => {
    const found = await inPage(async (kind) => {
      const geometry = new THREE.SphereGeometry(2).translate(1, 2, 0)
      geometry.computeTangents()
      const normalMap = Object.assign(new THREE.DataTexture(Uint8Array.of(218, 128, 218, 255)), { needsUpdate: true })
      const model = new THREE.Mesh(geometry, new THREE.MeshStandardMaterial({ normalMap }))
      const matrices = [
        new THREE.Matrix4().makeRotationY(2.5).setPosition(-5, 0, 0),
        new THREE.Matrix4().makeScale(-1, 1.5, 1).setPosition(5, 0, 0),
      ]
      const pictures = []
      for (const isPlain of [true, false]) {
        const { world, step, draw, look, point, scene, showBatch } = await createStage(kind)
        scene.add(new THREE.DirectionalLight('white', 3).translateX(1).translateZ(1))
        const transforms = matrices.flatMap(({ elements }) => elements)
        if (isPlain)
          scene.add(...matrices.map((matrix) => Object.assign(model.clone(), { matrix, matrixAutoUpdate: false })))
        else addCluster(world, new InstanceSet({ transforms, box: [-1, 0, -2, 3, 4, 2] }), { batch: 'ball' })
        showBatch(world, 'ball', [model])
        look(point(0, -12, 4), point(0, 0, 2))
        await step(3)
        pictures.push(show(await draw()))
      }
      return [pictures[0].filter(isLit).length, differing(...pictures)]
    }, kind)
    expect([found[0] > 1000, found[1]]).toEqual([true, expect.closeTo(0, 2)])
  })

  testWithChromium(
    `on ${kind}, an impostor glows where its model does, and shows a texture that loads late`,
    async () => {
      const found = await inPage(async (kind) => {
        const { world, step, draw, look, point, renderer, plant, showBatch, impostorOf } = await createStage(kind)
        const map = new THREE.Texture()
        const box = new THREE.BoxGeometry(4, 4, 4)
        const lamp = new THREE.Group().add(
          new THREE.Mesh(box, new THREE.MeshStandardMaterial({ emissive: 'lime', emissiveIntensity: 2 })).translateX(
            -2,
          ),
          new THREE.Mesh(box, new THREE.MeshStandardMaterial()).translateX(2),
        )
        plant('lamp', [[0, 0, 3]])
        plant('sign', [[0, 0, -3]])
        showBatch(world, 'lamp', [impostorOf(renderer, lamp)])
        showBatch(world, 'sign', [impostorOf(renderer, new THREE.Mesh(box, new THREE.MeshBasicMaterial({ map })))])
        look(point(0, -20, 0), point(0, 0, 0))
        await step(3)
        const pen = document.createElement('canvas').getContext('2d')
        Object.assign(pen, { fillStyle: 'blue' }).fillRect(0, 0, 300, 150)
        Object.assign(map, { image: pen.canvas, needsUpdate: true })
        await step()
        const picture = await draw()
        return [
          [114, 60],
          [142, 60],
          [128, 100],
        ].map(([x, y]) => picture[y * WIDTH + x].map((value) => Math.round(value / 255)))
      }, kind)
      expect(found).toEqual([
        [0, 1, 0],
        [0, 0, 0],
        [0, 0, 1],
      ])
    },
  )
}

testWithChromium('on webgpu, ground and plants have the velocity of a mesh, also as their origin jumps', async () => {
  const found = await inPage(async () => {
    const speeds = []
    for (const sort of ['mesh', 'ground', 'plant']) {
      const { world, step, look, point, renderer, scene, camera, plant, showBatch, showLandscape } =
        await createStage('webgpu')
      const model = new THREE.Mesh(new THREE.BoxGeometry(18, 18, 18).translate(0, -9, 0), new THREE.MeshBasicMaterial())
      if (sort === 'mesh') scene.add(model.translateX(512))
      if (sort === 'ground')
        showLandscape(world, addLandscape(world, { reach: 300, heights: sourceOf(() => 0) }), model.material)
      if (sort === 'plant') plant('rock', [[512, 0, 0]])
      if (sort === 'plant') showBatch(world, 'rock', [model])
      const target = new THREE.RenderTarget(16, 16, { type: THREE.FloatType })
      target.texture.name = 'output'
      renderer.setRenderTarget(target)
      renderer.setMRT(TSL.mrt({ output: TSL.vec4(TSL.velocity, 1, 1) }))
      for (const x of [511.5, 511.5, 511.5, 512.5]) {
        look(point(x, -0.01, 30), point(x, 0, 0))
        await step(10)
        await new Promise(requestAnimationFrame)
        renderer.render(scene, camera)
      }
      speeds.push((await renderer.readRenderTargetPixelsAsync(target, 8, 8, 1, 1))[0])
    }
    return speeds
  })
  expect(found).toEqual([-0.036, -0.036, -0.036].map((speed) => expect.closeTo(speed, 2)))
})

testWithChromium('on three 0.177, a plant casts the shadow of a mesh', async () => {
  const old = await serveBuilt('test/fixtures/renderers', ['index.html'], THREE_177)
  onTestFinished(() => old.close())
  const work = async () => {
    const pictures = []
    for (const isPlain of [true, false]) {
      const { world, step, draw, look, point, scene, plant, showBatch } = await createStage()
      const model = new THREE.Mesh(new THREE.BoxGeometry(2, 2, 2).translate(0, 2, 0), new THREE.MeshBasicMaterial())
      const floor = new THREE.Mesh(
        new THREE.PlaneGeometry(40, 40).rotateX(-Math.PI / 2),
        new THREE.MeshLambertMaterial(),
      )
      const sun = new THREE.DirectionalLight('white', 3).translateX(8).translateY(8)
      sun.castShadow = model.castShadow = floor.receiveShadow = true
      scene.add(sun, floor, isPlain ? model : showBatch(world, 'box', [model]))
      plant('box', [[0, 0, 0]])
      look(point(0, -0.01, 10), point(0, 0, 0))
      await step(3)
      pictures.push(await draw())
    }
    return pictures.map((picture) => picture.filter((pixel) => !isLit(pixel)).length)
  }
  const [ofMesh, ofPlant] = await inPage(work, undefined, undefined, old.url)
  expect([ofMesh > 300, ofPlant]).toEqual([true, expect.closeTo(ofMesh, -2)])
})

testWithChromium(
  "the manual's level from a .glb looks as its scene does, in a call for each mesh, and can be picked",
  async () => {
    const found = await inPage(
      async () => {
        const tree = createTree()
        const level = new THREE.Scene().add(new THREE.PerspectiveCamera())
        const wall = new THREE.Mesh(new THREE.BoxGeometry(4, 2, 1), new THREE.MeshStandardMaterial({ color: 'tan' }))
        for (let i = 0; i < 12; i++) {
          const node = (i % 2 ? tree : wall).clone()
          node.name = (i % 2 ? 'Tree' : 'Garden wall') + (i > 1 ? `.00${i >> 1}` : '')
          node.position.set(i * 5 - 28, i % 3, (i % 4) * 4)
          node.rotation.set(i % 3 ? 0 : 0.4, i, 0)
          node.scale.set(i === 5 ? -1 : 1, 1 + (i % 4) / 4, 1)
          level.add(node)
        }
        const url = URL.createObjectURL(new Blob([await new GLTFExporter().parseAsync(level, { binary: true })]))
        const results = []
        for (const isPlain of [true, false]) {
          const { world, step, draw, look, point, scene, renderer, errors } = await createStage()
          scene.add(new THREE.HemisphereLight('white', 'black', 3))
          if (isPlain) scene.add(level)
          else await loadLevel(world, url)
          look(point(0, -40, 15), point(0, 0, 4))
          await step(3)
          const picture = show(await draw())
          const key = raycastClusters(world, { x: -8, y: 50, z: 0 }, { x: 0, y: -1, z: 0 })?.key
          results.push({ picture, key, errors, calls: renderer.info.render.calls })
        }
        const [{ picture: right }, { picture, ...rest }] = results
        return { ...rest, isShown: right.filter(isLit).length > 1500, differing: differing(right, picture) }
      },
      undefined,
      'three-level',
    )
    // The trees' three meshes are drawn once more, for the one that is mirrored.
    expect(found).toEqual({
      key: 'Garden wall.002',
      errors: [],
      calls: 7,
      isShown: true,
      differing: expect.closeTo(0, 2),
    })
  },
)
