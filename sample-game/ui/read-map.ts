// Loaded only when a file is dropped, so that the readers cost a first visit nothing.

import { type Heightmap, type HeightmapOptions, readHeightmap } from 'nearlands/formats'
import { announce, CANCELLED, element, plainly, setText } from './dom.js'
import type { MapFile } from './storage.js'

type Question = 'encoding' | 'width'

/** What a reader's message asks for, if a player could know it. */
const questionIn = (message: string): Question | undefined =>
  /pass encoding/.test(message) ? 'encoding' : /pass.* width/i.test(message) ? 'width' : undefined

function ask(name: string, question: Question, again: boolean): Promise<HeightmapOptions | undefined> {
  const dialog = element<HTMLDialogElement>('ask')
  const answer = (id: string): string => element<HTMLInputElement>(id).value
  const lead = again ? 'That does not fit the file. ' : ''
  setText(
    'question',
    `${lead}${name} does not say ${question === 'width' ? 'how large it is' : 'what its colours mean'}.`,
  )
  for (const part of dialog.querySelectorAll('fieldset')) part.disabled = part.hidden = part.name !== question
  dialog.returnValue = ''
  dialog.showModal()
  return new Promise((resolve) => {
    dialog.onclose = () => {
      const answers =
        question === 'width' ? { width: +answer('width'), format: answer('format') } : { encoding: answer('encoding') }
      resolve(dialog.returnValue === 'open' ? (answers as HeightmapOptions) : undefined)
    }
  })
}

/** It keeps the player's answers in `file`, so that a reload need not ask again. */
export async function readMap(file: MapFile): Promise<Heightmap> {
  try {
    const map = await readHeightmap(file.bytes, { name: file.name, ...file.answers })
    for (const warning of map.warnings) announce(plainly(warning))
    return map
  } catch (error) {
    const question = questionIn(String(error))
    file.answers = question && (await ask(file.name, question, file.answers !== undefined))
    if (file.answers) return readMap(file)
    throw question ? CANCELLED : error
  }
}
