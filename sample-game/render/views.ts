import { observe, onRemove, query } from 'bitecs'
import type { Game } from '../game/state.js'

/** How the entities with one component are drawn. */
export interface Viewing<View> {
  component: object
  create(eid: number): View
  update(eid: number, view: View): void
  destroy(view: View): void
}

/** Keeps one view for each such entity, and returns the function that brings them all up to date. */
export function keepViews<View>(game: Game, { component, create, update, destroy }: Viewing<View>): () => void {
  const views = new Map<number, View>()
  const terms = [component]
  // At once, since bitECS may hand the id out again before the next frame.
  observe(game, onRemove(component), (eid: number) => {
    const view = views.get(eid)
    views.delete(eid)
    if (view) destroy(view)
  })
  return () => {
    for (const eid of query(game, terms)) {
      const view = views.get(eid) ?? create(eid)
      views.set(eid, view)
      update(eid, view)
    }
  }
}
