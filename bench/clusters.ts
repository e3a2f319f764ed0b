import { ClusterTree, IdList, InstanceSet } from 'nearlands'
import { buildBvh, bvhCuller, geometryOf, instancedMeshCuller, matricesOf } from './cluster-peers.js'
import { checkSame, collectGarbage, type Row, race, settingFor } from './measure.js'
import { clumpedBoxes, type View, viewFrom, WORLD } from './workloads.js'

const LODS = [300, 1000, 2500]
const hits = new IdList()
const idsOf = (list: IdList): Uint32Array => list.ids.subarray(0, list.count)

function instancesIn(ranges: Uint32Array, order: Uint32Array): Set<number> {
  const instances = new Set<number>()
  for (let i = 0; i < ranges.length; i += 2)
    for (let slot = ranges[i]; slot < ranges[i + 1]; slot++) instances.add(order[slot])
  return instances
}

/** Eight cameras that look inwards from a ring, each with the far plane at which it sees the given share. */
function viewsOf(tree: ClusterTree, share: number): View[] {
  return Array.from({ length: 8 }, (_, i) => {
    const eye = [WORLD * (0.5 + 0.3 * Math.cos(i * 0.8)), WORLD * (0.5 + 0.3 * Math.sin(i * 0.8)), 150]
    const viewTo = (far: number): View => viewFrom(eye, [WORLD / 2, WORLD / 2, 0], far)
    return viewTo(
      settingFor(share * tree.order.length, 10, WORLD, (far) => tree.cull(viewTo(far).viewpoint, hits).count),
    )
  })
}

function rowsFor(count: number): Row[] {
  const size = count.toLocaleString('en')
  const boxes = clumpedBoxes(count)
  // three-mesh-bvh reorders its geometry, so each build gets a fresh one, made outside the timing.
  let geometry = geometryOf(boxes)
  const unsorted = geometry.clone()
  let tree = new ClusterTree(boxes)
  let bvh = buildBvh(geometry)
  const build = race({
    work: `Build clusters, ${size}`,
    peer: 'three-mesh-bvh',
    atLeast: 2.5,
    rounds: count > 100_000 ? 8 : 24,
    prepare() {
      geometry = unsorted.clone()
      collectGarbage()
    },
    ours: () => (tree = new ClusterTree(boxes)),
    theirs: () => (bvh = buildBvh(geometry)),
    check: () => checkSame('build', tree.order, bvhCuller(bvh, boxes).order),
  })

  const peer = bvhCuller(bvh, boxes)
  const transforms = matricesOf(boxes)
  const set = new InstanceSet({ transforms, box: [-0.5, -0.5, -0.5, 0.5, 0.5, 0.5], lodDistances: [...LODS, Infinity] })
  const cullInstancedMesh = instancedMeshCuller(transforms, LODS)
  const lists: IdList[] = []
  const culls = [0.05, 0.25].flatMap((share) => {
    const views = viewsOf(tree, share)
    const label = `${share * 100}% of ${size}`
    const overViews = (work: (view: View) => unknown) => () => {
      for (const view of views) work(view)
    }
    let extra = 0
    const rows = [
      race({
        work: `Exact cull, ${label}`,
        peer: 'three-mesh-bvh',
        atLeast: 3,
        rounds: 300,
        per: views.length,
        ours: overViews((view) => tree.cull(view.viewpoint, hits)),
        theirs: overViews(peer.cull),
        check: overViews((view) => checkSame('cull', idsOf(tree.cull(view.viewpoint, hits)), peer.cull(view))),
      }),
      race({
        work: `Cull to ranges, ${label}`,
        peer: 'three-mesh-bvh',
        atLeast: 3,
        rounds: 300,
        per: views.length,
        ours: overViews((view) => tree.cullRanges(view.viewpoint, hits)),
        theirs: overViews(peer.cullRanges),
        check: overViews((view) => {
          const ours = instancesIn(idsOf(tree.cullRanges(view.viewpoint, hits)), tree.order)
          const theirs = instancesIn(peer.cullRanges(view), peer.order)
          const exact = peer.cull(view)
          checkSame(
            'ranges',
            exact.filter((id) => ours.has(id) && theirs.has(id)),
            exact,
          )
          extra = Math.max(extra, (ours.size / exact.length - 1) * 100)
        }),
      }),
      race({
        work: `Exact cull to four levels, ${label}`,
        peer: '@three.ez/instanced-mesh',
        atLeast: count > 100_000 ? 25 : 8,
        rounds: count > 100_000 ? 24 : 100,
        per: views.length,
        ours: overViews((view) => set.cull(view.viewpoint, lists)),
        theirs: overViews(cullInstancedMesh),
        check: overViews((view) => {
          const ours = set.cull(view.viewpoint, lists).map((list) => Array.from(idsOf(list), (slot) => set.order[slot]))
          checkLevels(ours, cullInstancedMesh(view))
        }),
      }),
    ]
    return [
      ...rows,
      { work: `Extra drawn by ranges, ${label}`, ours: `${extra.toFixed(1)}%`, value: extra, unit: '%', atMost: 15 },
    ]
  })
  return [build, ...culls]
}

/** The peer's planes are float32, so an instance that grazes one may differ: at most one in a thousand is allowed to. */
function checkLevels(ours: number[][], theirs: Uint32Array[]): void {
  let differing = 0
  for (const [level, instances] of ours.entries()) {
    const others = new Set(theirs[level])
    differing += instances.filter((instance) => !others.delete(instance)).length + others.size
  }
  if (differing > ours.flat().length / 1000)
    throw new Error(`detail levels: ${differing} of ${ours.flat().length} instances differ`)
}

export const run = (): Row[] => [100_000, 1_000_000].flatMap(rowsFor)
