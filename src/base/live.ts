export interface ConfirmationRequest {
  id: string;
  /** Exactly what will happen, redacted. */
  description: string;
  level: string;
  reasons: string[];
  /** A yes that comes sooner is refused. */
  pauseSeconds: number;
  needsPassphrase: boolean;
}

/** What goes with a running operation, but is never stored: ways to stop it, hear from it and answer it. */
export interface Live {
  signal?: AbortSignal | undefined;
  /** Gets a model's reply piece by piece. */
  onText?: ((text: string) => void) | undefined;
  /** Gets a line for a person now and then. */
  onProgress?: ((line: string) => void) | undefined;
  /** Asks the owner. It is ignored for other roles. Without it, what needs a confirmation leaves a pending approval. */
  confirm?: ((request: ConfirmationRequest) => Promise<boolean | { passphrase: string }>) | undefined;
  /** For a grant that was made with a secret. */
  grantSecret?: string | undefined;
}

/** Parts the options of a library method into the input of its operation and the rest. */
export function liveAnd<Options extends Live>(options: Options): [Omit<Options, keyof Live>, Live] {
  const { signal, onText, onProgress, confirm, grantSecret, ...input } = options;
  return [input, { signal, onText, onProgress, confirm, grantSecret }];
}
