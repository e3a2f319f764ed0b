// The ways to another land: a new game, a heightmap that is dropped or chosen, and back home.
import { announce, element, messageOf } from './dom.js'
import type { PlayOptions } from './play.js'
import type { MapFile } from './storage.js'

/** `readHeightmap`'s own limit, checked before the file is read into memory. */
const MOST_BYTES = 256 * 2 ** 20

export function listenToMenu(
  changeLand: (options: Omit<PlayOptions, 'settings'>) => Promise<void>,
  currentFile: () => MapFile | undefined,
): void {
  const playOn = async (file: File | undefined): Promise<void> => {
    if (!file) return
    const reading = announce(`Reading ${file.name}…`)
    try {
      if (file.size > MOST_BYTES) throw new Error('it is larger than 256 MB. Crop it or scale it down.')
      await changeLand({ file: { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) } })
    } catch (error) {
      announce(`${file.name} cannot be read: ${messageOf(error)}`)
    }
    reading.remove()
  }
  addEventListener('dragover', (event) => event.preventDefault())
  addEventListener('drop', (event) => {
    event.preventDefault()
    void playOn(event.dataTransfer?.files[0])
  })
  const input = element<HTMLInputElement>('file')
  input.onchange = () => {
    void playOn(input.files?.[0])
    input.value = ''
  }
  element('choose').onclick = () => input.click()
  element('home').onclick = () => changeLand({})
  element('restart').onclick = () => element<HTMLDialogElement>('sure').showModal()
  for (const dialog of document.querySelectorAll<HTMLDialogElement>('#victory, #sure')) {
    dialog.onclose = () => {
      if (dialog.returnValue === 'ask') element('restart').click()
      if (dialog.returnValue === 'restart')
        changeLand({ file: currentFile(), newSeed: Math.floor(Math.random() * 2 ** 31) })
      dialog.returnValue = ''
    }
  }
}
