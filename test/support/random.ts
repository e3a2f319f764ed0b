export function seeded(seed) {
  let state = seed >>> 0
  const random = () => {
    state = (state + 0x6d2b79f5) >>> 0
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad)
    const again = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97)
    return ((again ^ (again >>> 15)) >>> 0) / 2 ** 32
  }
  random.between = (low, high) => low + random() * (high - low)
  random.int = (count) => Math.floor(random() * count)
  random.pick = (items) => items[random.int(items.length)]
  return random
}
