export function seeded(seed: number) {
  let state = seed >>> 0
  const random = () => {
    state = (state + 0x9e3779b9) >>> 0
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad)
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97)
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32
  }
  random.between = (low: number, high: number) => low + random() * (high - low)
  random.int = (count: number) => Math.floor(random() * count)
  random.pick = <T>(items: T[]) => items[random.int(items.length)]
  return random
}
