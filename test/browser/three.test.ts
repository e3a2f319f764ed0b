// The functions given to `inPage` run in test/fixtures/three, whose names are globals there.
import { readFileSync } from 'node:fs'
import { afterAll, expect, vi } from 'vitest'
import { visit } from '../examples/pages.ts'
import { screenshot, serveBuilt } from '../support/browser.ts'
import { samplePath, testWithBoth, testWithChromium } from '../support/needs.ts'

vi.setConfig({ testTimeout: 200_000 })
let site
afterAll(async () => (await site)?.close())

async function inPage(work, input, picture = undefined) {
  site ??= serveBuilt('test/fixtures/three', ['index.html'])
  const { page, errors } = await visit((await site).url)
  const result = await page.evaluate(work, input)
  if (picture) await screenshot(page, picture)
  expect(errors).toEqual([])
  return result
}

for (const up of ['y', 'z']) {
  testWithChromium(
    `with ${up} up, no background shows through late loads, and the shader's heights are meshLandscape's`,
    async () => {
      const { holes, worst, compared, morphing } = await inPage(async (up) => {
        const { world, camera, step, draw } = createStage(up)
        const [source, due] = [sourceOf(mountains), []]
        const heights = (grid) =>
          grid.level > 5 ? source(grid) : new Promise((resolve) => due.push(() => resolve(source(grid))))
        const land = addLandscape(world, { heights, reach: 30_000 })
        const buffers = new LandscapeBuffers(world, land)
        const found = { holes: 0, worst: 0, compared: 0, morphing: 0 }
        const xyz = (u, v, h) => (up === 'y' ? [u, h, v] : [u, v, h])
        showLandscape(world, land, new THREE.MeshBasicMaterial({ color: 'green' }))
        for (const [u, v, rise] of [
          [0, 0, 30],
          [100_000, -7000, 15],
          [-3000, 900, 400],
        ]) {
          for (let frame = 0; frame < 240; frame++) {
            camera.position.set(...xyz(u + frame / 2, v, mountains(u + frame / 2, v) + rise + 30))
            camera.lookAt(camera.position.clone().add(new THREE.Vector3(...xyz(1, 0.3, -0.4))))
            for (let i = 0; i < 3 && due.length > 0; i++) due.splice((frame * 7 + i) % due.length, 1)[0]()
            await step()
            // The horizon lies above four fifths of the picture.
            if (frame % 30 === 29)
              found.holes += draw()
                .slice(0, WIDTH * HEIGHT * 0.8)
                .filter((pixel) => pixel === 0xff00ff).length
            if (frame !== 130) continue
            const mesh = new TerrainMesh()
            const origin = meshLandscape(world, land, mesh)
            const [across, high] = up === 'y' ? [2, 1] : [1, 2]
            const wanted = new Map()
            for (let at = 0; at < mesh.vertexCount * 3; at += 3)
              wanted.set(`${mesh.positions[at]} ${mesh.positions[at + across]}`, mesh.positions[at + high])
            found.morphing += mesh.blends.subarray(0, mesh.vertexCount).filter((blend) => blend > 0 && blend < 1).length
            buffers.update()
            const { records, count, origin: same } = buffers.recordsFor()
            const textures = { nearlandsHeights: buffers.heights, nearlandsNodes: records }
            const got = runVertices(
              LANDSCAPE_GLSL.vertex,
              'result = nearlandsGround(vertex).position;',
              textures,
              buffers.grid.vertices,
              count,
            )
            for (let at = 0; at < got.length; at += 3, found.compared++)
              found.worst = Math.max(
                found.worst,
                Math.abs(wanted.get(`${got[at]} ${got[at + across]}`) - got[at + high]),
                Math.abs(same.x - origin.x),
              )
          }
        }
        return found
      }, up)
      expect(holes).toBe(0)
      expect(Math.min(compared, morphing)).toBeGreaterThan(10_000)
      expect(worst).toBeLessThan(1e-4)
    },
  )
}

testWithChromium(
  "the shader puts each instance where three's own matrix does, 100 km out and after edits",
  async () => {
    const { worst, compared } = await inPage(async () => {
      const { world, camera, step } = createStage()
      const found = { worst: 0, compared: 0 }
      const matrixOf = ([x, y, z, scale, turn]) =>
        new THREE.Matrix4()
          .makeRotationY(turn)
          .scale(new THREE.Vector3(scale, scale, scale))
          .setPosition(x, y, z)
      for (const layout of ['point', 'matrix']) {
        const points = Array.from({ length: 3000 }, (_, i) => [
          (i * 37) % 100,
          i % 7,
          (i * 0.618) % 100,
          1 + (i % 3),
          i % 6,
        ])
        const floats = (point) => (layout === 'point' ? point : matrixOf(point).elements)
        const levels = { lodDistances: [90, 200, 900], lodKeep: [1, 1 / 2, 1 / 8] }
        const sets = [0, 1, 2, 3].map(
          (i) =>
            new InstanceSet({
              transforms: points.flatMap(floats),
              custom: points.map((_, k) => k % 5),
              layout,
              up: 'y',
              box: [0, 0, 0, 1, 1, 1],
              origin: { x: 100_000.3, y: 0, z: -100 * i },
              ...levels,
            }),
        )
        const byCluster = new Map(sets.map((set) => [addCluster(world, set, { batch: layout }), set]))
        const buffers = new BatchBuffers(world, layout)
        for (const z of [500, 130, -50]) {
          camera.position.set(100_050, 20, z)
          sets[1].remove(z + 50)
          await step()
          buffers.update()
          for (const lod of [0, 1, 2]) {
            const [{ records, count, origin }, list] = [buffers.recordsFor(lod), drawBatch(world, layout, lod)]
            const body =
              'NearlandsInstance it = nearlandsInstance(); result = it.basis * vertex + it.position + it.custom.x;'
            const got =
              count &&
              runVertices(
                BATCH_GLSL.vertex,
                body,
                { nearlandsInstances: buffers.instances, nearlandsRuns: records },
                Float32Array.of(1, 2, 3),
                count,
              )
            for (let i = 0, at = 0; i < list.count; i += 4) {
              const set = byCluster.get(list.ids[i])
              for (let k = 0; k < list.ids[i + 2]; k++, at += 3, found.compared++) {
                const handle = set.order[list.ids[i + 1] + k * list.ids[i + 3]]
                const wanted = new THREE.Vector3(1, 2, 3)
                  .applyMatrix4(matrixOf(points[handle]))
                  .add(set.origin)
                  .addScalar(handle % 5)
                  .sub(origin)
                found.worst = Math.max(found.worst, wanted.distanceTo(new THREE.Vector3().fromArray(got, at)))
              }
            }
          }
        }
      }
      return found
    })
    expect(compared).toBeGreaterThan(10_000)
    // Software rendering's sine is good to about 2 parts in 10,000.
    expect(worst).toBeLessThan(0.005)
  },
)

testWithChromium('levels, one from glTF, share the pixels of a fade, and a thinned plant shrinks away', async () => {
  const counts = await inPage(async () => {
    const { world, camera, step, draw } = createStage()
    const levels = { lodDistances: [100, 200], lodFade: 0.5 }
    addCluster(
      world,
      new InstanceSet({
        transforms: [0, 0, 0, 1, 0],
        layout: 'point',
        up: 'y',
        box: [-30, -30, 0, 30, 30, 0],
        ...levels,
      }),
      { batch: 'sign' },
    )
    const models = ['#ff0000', '#0000ff'].map((color) =>
      new THREE.Group().add(new THREE.Mesh(new THREE.PlaneGeometry(30, 30), new THREE.MeshBasicMaterial({ color }))),
    )
    for (const model of models) model.children[0].scale.set(-2, 2, 2)
    const file = await new GLTFExporter().parseAsync(models[0], { binary: true })
    showBatch(world, 'sign', [(await new GLTFLoader().parseAsync(file, '')).scene, models[1]])
    const found = []
    for (const z of [62.5, 75, 100, 150, 200]) {
      camera.position.z = z
      await step()
      const whole = ((60 / z) * (HEIGHT / 2 / Math.tan(Math.PI / 6))) ** 2
      const pixels = draw()
      found.push([0xff0000, 0x0000ff].map((colour) => pixels.filter((pixel) => pixel === colour).length / whole))
    }
    return found
  })
  expect(counts).toEqual(
    [
      [0.75, 0.25],
      [0.5, 0.5],
      [0, 1],
      [0, 0.25],
      [0, 0],
    ].map((pair) => pair.map((share) => expect.closeTo(share, 1))),
  )
})

testWithChromium(
  'holes, shadows, patches and bound objects show; a lost context comes back; disposing frees all',
  async () => {
    const found = await inPage(async () => {
      const { world, camera, step, draw, renderer, view, scene, Position } = createStage()
      const sun = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true })
      Object.assign(sun.shadow.camera, { left: -200, right: 200, top: 200, bottom: -200 })
      sun.position.set(0, 150, 150)
      renderer.shadowMap.enabled = true
      scene.add(sun)
      addCamera(world, sun)
      camera.position.set(0, 100, 0)
      camera.rotation.x = -Math.PI / 2
      draw()
      const before = { ...renderer.info.memory }
      const land = addLandscape(world, { heights: sourceOf(() => 0), extent: [-50, 0, -50, 47, 0, 50] })
      const ground = new THREE.MeshStandardMaterial()
      showLandscape(world, land, ground)
      addTerrainPatch(
        world,
        new Terrain({ heights: new Float32Array(9), spacing: 10, origin: { x: 60, y: 0, z: -10 }, up: 'y' }),
      )
      showPatches(world, new THREE.MeshBasicMaterial(), {
        color: 'vec3 groundColor(vec3 position, vec3 normal) { return normal; }',
      })
      // It lies outside the camera's view, and shades the ground at x = -30.
      addCluster(
        world,
        new InstanceSet({ transforms: [-30, 80, 80, 1, 0], layout: 'point', up: 'y', box: [-5, -5, -5, 5, 5, 5] }),
        { batch: 'cloud' },
      )
      showBatch(world, 'cloud', [new THREE.Mesh(new THREE.BoxGeometry(10, 10, 10), ground)])
      const eid = addEntity(world)
      const ball = bindObject(
        world,
        eid,
        new THREE.Mesh(new THREE.SphereGeometry(4), new THREE.MeshBasicMaterial({ color: 'blue' })),
      )
      ;[Position.x[eid], Position.y[eid], Position.z[eid]] = [-70, 0, 0]
      await editLandscape(world, land, [20, 0, -8, 36, 0, 8], () => NaN)
      await step(120)
      ground.color.set('red')
      const picture = draw()
      const row = [-70, -30, 0, 28, 50, 70].map(
        (x) => picture[(HEIGHT / 2) * WIDTH + Math.round(WIDTH / 2 + x * 1.732)],
      )
      const loser = renderer.getContext().getExtension('WEBGL_lose_context')
      const heard = (type) =>
        new Promise((resolve) => renderer.domElement.addEventListener(type, () => setTimeout(resolve)))
      await Promise.all([heard('webglcontextlost'), loser.loseContext()])
      await Promise.all([heard('webglcontextrestored'), loser.restoreContext()])
      renderer.setClearColor('#ff00ff')
      const differing = draw().filter((pixel, i) => pixel !== picture[i]).length
      addDebugOverlay(world)
      await step()
      draw()
      removeEntity(world, eid)
      const left = ball.parent
      ball.geometry.dispose()
      view.dispose()
      return {
        row,
        differing,
        left,
        viewer: primaryViewer(world),
        leaked: [renderer.info.memory.geometries - before.geometries, renderer.info.memory.textures - before.textures],
      }
    })
    const [ball, shade, lit, ...rest] = found.row
    expect([ball, shade, lit >> 16 > 150, (lit & 255) < 60, ...rest]).toEqual([
      0x0000ff,
      0,
      true,
      true,
      0xff00ff,
      0xff00ff,
      0x00ff00,
    ])
    // The one texture is three's own, for its standard material.
    expect(found).toMatchObject({ differing: 0, left: null, viewer: undefined, leaked: [0, 1] })
  },
)

testWithBoth('real SRTM ground streams, and the sky begins where rays stop meeting it', async () => {
  const work = async (base64) => {
    const { world, camera, step, draw, scene, renderer } = createStage()
    const map = await readHeightmap(
      Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)),
      { name: 'N44W072.hgt' },
    )
    const land = addLandscape(world, { ...heightmapSource(map), reach: 200_000 })
    showLandscape(world, land, new THREE.MeshLambertMaterial({ color: '#8aa060' }))
    scene.add(new THREE.DirectionalLight('white', 3).translateX(2), new THREE.AmbientLight('white', 0.4))
    document.body.append(renderer.domElement)
    camera.position.set(55_300, 1300, 92_000)
    do await step()
    while (!progressOf(world, land).done)
    const picker = new THREE.Raycaster()
    const sky = draw().map((pixel) => pixel === 0xff00ff)
    const wrong = sky.filter((isSky, i) => {
      picker.setFromCamera(
        { x: (((i % WIDTH) + 0.5) / WIDTH) * 2 - 1, y: ((Math.floor(i / WIDTH) + 0.5) / HEIGHT) * 2 - 1 },
        camera,
      )
      return i % 7 === 0 && isSky === !!raycastTerrain(world, picker.ray.origin, picker.ray.direction, 1e5)
    })
    return { sky: sky.filter(Boolean).length / sky.length, wrong: wrong.length * 7 }
  }
  const { sky, wrong } = await inPage(work, readFileSync(samplePath('heightmaps/N44W072.hgt'), 'base64'), 'three-srtm')
  expect(sky).toBeCloseTo(0.48, 1)
  expect(wrong).toBeLessThan(320 * 2)
})
