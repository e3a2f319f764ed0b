// What stamps make of a place, by brute force.

export const flatOf = (point, up) => (up === 'z' ? [point.x, point.y, point.z] : [point.x, point.z, point.y])

/** The distance from a stamp's line or filled outline, and its lines' heights there, blended by Shepard's weights. */
export function nearestOf({ points, closed, width, falloff = width }, u, v, up = 'z') {
  const flat = points.map((point) => flatOf(point, up))
  const mean = flat.reduce((sum, point) => sum + point[2], 0) / flat.length
  const reach = width / 2 + falloff
  let [least, pulls, sum, crossings] = [Infinity, 0, 0, 0]
  for (let i = 0; i < (closed ? flat.length : Math.max(flat.length - 1, 1)); i++) {
    const [a, b] = [flat[i], flat[(i + 1) % flat.length]]
    const [du, dv] = [b[0] - a[0], b[1] - a[1]]
    const along = du || dv ? ((u - a[0]) * du + (v - a[1]) * dv) / (du * du + dv * dv) : 0
    const t = Math.min(Math.max(along, 0), 1)
    const distance = Math.hypot(u - a[0] - du * t, v - a[1] - dv * t)
    const ends = along < 0 ? [a, flat[i - 1] ?? a] : along > 1 ? [b, flat[i + 2] ?? b] : [a, b]
    const [low, high] = ends.map((end) => end[2]).sort((p, q) => p - q)
    const pull = distance <= reach ? (reach ** 2 / (distance ** 2 + 1e-9) - 1) ** 2 + 1e-20 : 0
    least = Math.min(least, distance)
    pulls += pull
    sum += pull * Math.min(Math.max(a[2] + (b[2] - a[2]) * along, low), high)
    if (a[0] > u !== b[0] > u && v < a[1] + (dv * (u - a[0])) / du) crossings++
  }
  if (closed) return [crossings % 2 ? 0 : least, mean]
  return [least, sum / pulls || 0]
}

export function weightOf({ width, falloff = width }, distance) {
  const out = distance <= width / 2 ? 0 : Math.min((distance - width / 2) / falloff, 1)
  return 1 - 3 * out ** 2 + 2 * out ** 3
}

export const stampedBy = (stamps, height, u, v, up = 'z') =>
  stamps.reduce((before, stamp) => {
    const [distance, own] = nearestOf(stamp, u, v, up)
    const wanted = { level: own, lower: Math.min(before, own), raise: Math.max(before, own), keep: before }
    return before + (wanted[stamp.heights ?? 'level'] - before) * weightOf(stamp, distance)
  }, height)

export function randomStamp(random, point, around = 60) {
  const closed = random() < 0.25
  const points = Array.from({ length: (closed ? 3 : 1) + random.int(4) }, () =>
    point(...[around, around, 30].map((most) => Math.round(random.between(-most, most) * 100) / 100)),
  )
  const heights = random.pick(['level', 'level', 'lower', 'raise', 'keep'])
  return { points, closed, heights, width: random.between(1, 14), falloff: random.pick([0, 3, 11]) }
}
