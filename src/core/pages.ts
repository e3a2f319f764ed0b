// Things that come one by one, such as keys and added plants, lie in pages. A page is a cell of a source: it holds a few
// things of one square of ground, so its record stays small however many lie there.

export interface Page<Id> {
  /** Its square, a hash sign and a random name. So the pages of two worlds never clash, as those of a store and a new game would. */
  readonly cell: string
  readonly square: string
  ids: Id[]
}

export interface Pages<Id> {
  readonly mostIds: number
  /** Where it marks the cells that change. */
  readonly dirty: Set<string>
  readonly byCell: Map<string, Page<Id>>
  readonly byId: Map<Id, Page<Id>>
  /** By square: a page that has room. */
  readonly open: Map<string, Page<Id>>
}

/** The square of things without a place. */
export const NO_SQUARE = ''
/** In the world's units. A page is sent by the ground that its things cover, so this only needs to keep neighbours together. */
const SQUARE_SIDE = 256

export const squareAt = (u: number, v: number): string =>
  `${Math.floor(u / SQUARE_SIDE)},${Math.floor(v / SQUARE_SIDE)}`

/** The square of a page's cell. Any other cell is a place of its own. */
export const placeOfCell = (cell: string): string => cell.replace(/#\w*$/, '')

export const createPages = <Id>(mostIds: number, dirty: Set<string>): Pages<Id> => ({
  mostIds,
  dirty,
  byCell: new Map(),
  byId: new Map(),
  open: new Map(),
})

/** Files a page under its cell, and as open, as far as its ids call for that. */
function filePage<Id>({ byCell, open, mostIds }: Pages<Id>, page: Page<Id>): void {
  if (page.ids.length > 0) byCell.set(page.cell, page)
  else byCell.delete(page.cell)
  if (page.ids.length > 0 && page.ids.length < mostIds) open.set(page.square, page)
  else if (open.get(page.square) === page) open.delete(page.square)
}

export function takeFromPage<Id>(pages: Pages<Id>, id: Id): void {
  const page = pages.byId.get(id)
  if (!page) return
  pages.byId.delete(id)
  page.ids.splice(page.ids.indexOf(id), 1)
  pages.dirty.add(page.cell)
  filePage(pages, page)
}

/** Marks the page of a thing that is new or has changed. It gets another if it lies in another square now. */
export function putInPage<Id>(pages: Pages<Id>, id: Id, square: string): Page<Id> {
  let page = pages.byId.get(id)
  if (page?.square !== square) {
    takeFromPage(pages, id)
    page = pages.open.get(square) ?? { cell: `${square}#${Math.random().toString(36).slice(2, 11)}`, square, ids: [] }
    page.ids.push(id)
    pages.byId.set(id, page)
    filePage(pages, page)
  }
  pages.dirty.add(page.cell)
  return page
}

/** Has some pages hold these things and no others. Returns those that they held before, and that now lie in no page. */
export function replacePages<Id>(pages: Pages<Id>, contents: readonly { cell: string; ids: readonly Id[] }[]): Id[] {
  const { byCell, byId } = pages
  const before = contents.flatMap(({ cell }) => byCell.get(cell)?.ids ?? [])
  for (const id of before) byId.delete(id)
  for (const { cell, ids } of contents) {
    const page = byCell.get(cell) ?? { cell, square: placeOfCell(cell), ids: [] }
    page.ids = []
    for (const id of ids) {
      takeFromPage(pages, id)
      page.ids.push(id)
      byId.set(id, page)
    }
    filePage(pages, page)
  }
  return before.filter((id) => !byId.has(id))
}
