/**
 * - `misuse`: a call or a hook's result broke a rule.
 * - `limit`: something is past a stated limit.
 * - `file`: a file is damaged, foreign or not supported.
 * - `missing`: the server has no such file.
 * - `network`: a request failed in a way that another try may mend.
 * - `stalled`: a load did not settle in time.
 * - `save`: a save cannot be loaded.
 * - `worker`: the worker died, or was terminated.
 */
export type ErrorReason = 'misuse' | 'limit' | 'file' | 'missing' | 'network' | 'stalled' | 'save' | 'worker'

/** Every error of the library's own. Tell them apart by `reason`: the wording may change. */
export class NearlandsError extends Error {
  override readonly name = 'NearlandsError'
  readonly reason: ErrorReason
  /** The message without the package's name and the full stop, to put in a sentence of your own. */
  readonly detail: string
  /** The file that it is about, if any. */
  readonly file: string | undefined

  constructor(reason: ErrorReason, detail: string, options?: { cause?: unknown; file?: string }) {
    super(`nearlands: ${detail}.`, options)
    this.reason = reason
    this.detail = detail
    this.file = options?.file
  }
}

export function misuse(detail: string): never {
  throw new NearlandsError('misuse', detail)
}
