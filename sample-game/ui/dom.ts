export const element = <T extends HTMLElement = HTMLElement>(id: string): T => document.getElementById(id) as T

/** Always as text: a message may hold the name of a file. */
export function setText(id: string, text: string): void {
  if (element(id).textContent !== text) element(id).textContent = text
}

export const WOULD_WORK = 'A grey PNG, a GeoTIFF, or an .hgt, .asc or .r16 file would work.'
/** Thrown when the player would rather not answer a question. */
export const CANCELLED = new Error('cancelled')

/** Returns its line, which goes by itself after a while. */
export function announce(message: string): HTMLElement {
  const news = element('news')
  if (news.lastChild?.textContent === message) news.lastChild.remove()
  const line = news.appendChild(Object.assign(document.createElement('p'), { textContent: message }))
  if (news.children.length > 2) news.firstChild?.remove()
  setTimeout(() => line.remove(), 1500 + message.length * 70)
  return line
}

/** Covers the game, with a bar unless `loaded` is left out. */
export function drawCurtain(message: string, loaded?: number): void {
  element('curtain').hidden = false
  setText('waiting', message)
  Object.assign(element('loaded'), { hidden: loaded === undefined, value: loaded ?? 0 })
}

export const messageOf = (error: unknown): string => plainly(error instanceof Error ? error.message : String(error))

/** A message of the library's, without its advice to programmers. */
export const plainly = (message: string): string =>
  message.replace(/^nearlands: /, '').replace(/(?<=\.) [^.]*\b([Pp]ass|[Rr]aise|gdal\w+)\b.*$/s, '')
