/**
 * - `misuse`: a call or a hook's result broke a rule.
 * - `limit`: something is past a stated limit.
 * - `file`: a file is damaged, foreign or not supported.
 * - `missing`: the server has no such file.
 * - `network`: a request failed in a way that another try may mend, or a server's message cannot be taken.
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
  /** @internal From a server's `Retry-After`; and its status, if it refused. */
  declare retryAfterMs?: number
  /** @internal */
  declare status?: number

  constructor(reason: ErrorReason, detail: string, options?: { cause?: unknown; file?: string }) {
    super(`nearlands: ${detail}.`, options)
    this.reason = reason
    this.detail = detail
    this.file = options?.file
  }
}

/** How long a server asked to be left alone, if that is among an error's causes; else 0. */
export function retryAfterOf(error: unknown): number {
  if (!(error instanceof NearlandsError)) return 0
  return error.retryAfterMs ?? retryAfterOf(error.cause)
}

export function misuse(detail: string): never {
  throw new NearlandsError('misuse', detail)
}
