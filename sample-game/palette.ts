/** Every colour of the land and of what stands on it. */
export const palette = {
  meadow: '#9cc65c',
  grass: '#7fb356',
  leaf: '#4f8f4a',
  pine: '#2f6b47',
  shade: '#1f4a42',
  straw: '#c9c36a',
  sand: '#ecdaa4',
  shallows: '#7ad6c8',
  water: '#3fa5bd',
  deep: '#2a6b9e',
  stone: '#a39d97',
  slate: '#6b6f80',
  snow: '#fbfcff',
  wood: '#8a5a3b',
  bark: '#5b3d2e',
  timber: '#dcb27a',
  red: '#c8553d',
  amber: '#ee9b3a',
  gold: '#ffd166',
  blossom: '#f2a7b8',
  violet: '#9a86e0',
  skin: '#f5cba0',
  cream: '#fff6df',
  ink: '#23303a',
  haze: '#d8e8ec',
  sky: '#7db8e6',
}

export type Rgb = [number, number, number]

/** Each channel from 0 to 255. */
export const rgbOf = (colour: string): Rgb =>
  [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16)) as Rgb

export function mixColours(from: string, to: string, share: number): string {
  const end = rgbOf(to)
  const channels = rgbOf(from).map((start, i) => Math.round(start + (end[i] - start) * share))
  return `#${channels.map((channel) => channel.toString(16).padStart(2, '0')).join('')}`
}
