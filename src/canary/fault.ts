export type FaultKind =
  | 'unreachable'
  | 'elsewhere'
  | 'stalled'
  | 'refused'
  | 'missing'
  | 'busy'
  | 'timeout'
  | 'garbled'
  | 'cloud'
  | 'overflow'
  | 'forgot'
  | 'other';

/** A failed call to a model. The message names the cause and the remedy, and holds nothing that the server wrote. */
export class ModelFault extends Error {
  override readonly name = 'ModelFault';

  constructor(
    readonly kind: FaultKind,
    message: string,
  ) {
    super(message);
  }
}

export function isFault(error: unknown, ...kinds: FaultKind[]): boolean {
  return error instanceof ModelFault && kinds.includes(error.kind);
}
