/** The question that the guard asks the owner before a risky action. */
export interface ConfirmationRequest {
  id: string;
  /** A redacted description of exactly what will happen. */
  description: string;
  level: string;
  reasons: string[];
  /** The time that must pass before a confirmation is accepted. */
  pauseSeconds: number;
  needsPassphrase: boolean;
}

/** The options of a running operation that are never stored: its abort signal, its callbacks and a grant's secret. */
export interface Live {
  signal?: AbortSignal | undefined;
  /** Receives a model's reply piece by piece. */
  onText?: ((text: string) => void) | undefined;
  /** Receives occasional progress messages for a person to read. */
  onProgress?: ((line: string) => void) | undefined;
  /**
   * Asks the owner to confirm an action, and is ignored for other roles. Without it, such an action leaves a pending
   * approval.
   */
  confirm?: ((request: ConfirmationRequest) => Promise<boolean | { passphrase: string }>) | undefined;
  /** The secret of a grant that was created with one. */
  grantSecret?: string | undefined;
}

/** Splits the options of a library method into the operation's input and the options that are never stored. */
export function splitLiveOptions<Options extends Live>(options: Options): [Omit<Options, keyof Live>, Live] {
  const { signal, onText, onProgress, confirm, grantSecret, ...input } = options;
  return [input, { signal, onText, onProgress, confirm, grantSecret }];
}
