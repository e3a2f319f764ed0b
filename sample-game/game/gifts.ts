// What the chests hold beside their wood. It follows from how many have been opened, so it needs no place in the save.
import type { Game } from './state.js'

export const GIFTS = {
  boots: { chest: 2, news: 'Light boots! You walk faster' },
  axe: { chest: 4, news: 'A keen axe! Trees give more wood' },
  spade: { chest: 6, news: 'A broad spade! Bog oaks give more wood' },
}

export const hasGift = ({ progress }: Game, gift: keyof typeof GIFTS): boolean => progress.opened >= GIFTS[gift].chest
