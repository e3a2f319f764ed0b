// Edit this file while Vite runs. The bell changes, and keeps its count.
import type { Kind } from 'nearlands'

const buttons: HTMLButtonElement[] = []

export const bell: Kind<undefined, undefined, number> = {
  spawn(eid, _object, _asset, rings = 0) {
    const button = document.body.appendChild(document.createElement('button'))
    const show = (count: number): unknown => Object.assign(button, { value: count, textContent: `Rung ${count} times` })
    button.onclick = () => show(+button.value + 1)
    buttons[eid] = button
    show(rings)
  },
  save: (eid) => +buttons[eid].value,
  despawn: (eid) => buttons[eid].remove(),
}
