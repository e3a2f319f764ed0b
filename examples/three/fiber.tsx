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

const heights = ({ origin: { x, z }, spacing, samples: n }: GridRequest): Float32Array =>
  new Float32Array(n * n).map(
    (_, i) => 30 * Math.sin((x + (i % n) * spacing) / 90) * Math.cos((z + Math.floor(i / n) * spacing) / 140),
  )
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
  useFrame(() => current.current && syncObjects(updateNearlands(syncCameras(current.current))))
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
