// A landscape as a component of React Three Fiber.
import { Canvas, useFrame, useThree } from '@react-three/fiber'
import { createWorld, type World } from 'bitecs'
import {
  addLandscape,
  addScatter,
  attachNearlands,
  detachNearlands,
  type GridRequest,
  updateNearlands,
} from 'nearlands'
import { addCamera, attachThree, showBatch, showLandscape, syncCameras, syncObjects } from 'nearlands/three'
import { StrictMode, useEffect, useRef, useState } from 'react'
import { createRoot } from 'react-dom/client'
import { ConeGeometry, Mesh, MeshLambertMaterial } from 'three'

function heights({ origin, spacing, samples }: GridRequest): Float32Array {
  const grid = new Float32Array(samples * samples)
  for (let row = 0; row < samples; row++) {
    for (let column = 0; column < samples; column++) {
      const x = origin.x + column * spacing
      const z = origin.z + row * spacing
      grid[row * samples + column] = 30 * Math.sin(x / 90) * Math.cos(z / 140)
    }
  }
  return grid
}
const turf = new MeshLambertMaterial({ color: '#7a9a48' })
const pine = new Mesh(new ConeGeometry(3, 12, 6).translate(0, 6, 0), new MeshLambertMaterial({ color: '#2f5d34' }))

// #region land
function Land() {
  const { gl, scene, camera } = useThree()
  const current = useRef<World>(null)
  // StrictMode runs an effect twice, so each run makes a world of its own, and ends it.
  useEffect(() => {
    const world = attachNearlands(createWorld(), { position: { x: [], y: [], z: [] }, up: 'y' })
    const view = attachThree(world, gl)
    const land = addLandscape(world, { heights, reach: 2000 })
    addCamera(world, camera)
    addScatter(world, land, { batch: 'pine', box: [-3, 0, -3, 3, 12, 3], density: 0.002, lodDistances: [600] })
    showLandscape(world, land, turf)
    showBatch(world, 'pine', [pine])
    scene.add(view)
    current.current = world
    return () => {
      current.current = null
      view.dispose()
      detachNearlands(world)
    }
  }, [gl, scene, camera])
  useFrame(() => {
    const world = current.current
    if (!world) return
    syncCameras(world)
    updateNearlands(world)
    syncObjects(world)
  })
  return null
}
// #endregion

function App() {
  const [shown, setShown] = useState(true)
  return (
    <>
      <button type="button" style={{ position: 'fixed', zIndex: 1, margin: 12 }} onClick={() => setShown(!shown)}>
        {shown ? 'Remove the land' : 'Add the land'}
      </button>
      <Canvas camera={{ position: [0, 70, 200], far: 3000 }}>
        <ambientLight />
        <directionalLight position={[-3, 3, 1]} intensity={3} />
        <StrictMode>{shown && <Land />}</StrictMode>
      </Canvas>
    </>
  )
}

createRoot(document.querySelector('#root') as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
)
