import type { ProviderThread } from '../protocols/protocol.ts';
import type { RequestTurn } from '../records/turn.ts';
import type { HeldSecret, KnownSecrets } from '../secrets/known-secrets.ts';
import type { Withheld } from '../withholding.ts';
import type { PieceResult } from './read-piece.ts';
import type { KeyedPiece } from './recent-requests.ts';
import type { RequestPiece } from './split-request.ts';

/** A piece of a request, with its masked JSON and the turns that it holds. */
export type ReadPiece = RequestPiece & Pick<PieceResult, 'masked' | 'turns'> & Pick<KeyedPiece, 'key'>;

/** A request after it has been split into pieces, masked and converted to turns. */
export interface ReadRequest {
  /** The request that the pieces point into. */
  body: Buffer;
  pieces: ReadPiece[];
  turns: RequestTurn[];
  secrets: HeldSecret[];
  known: KnownSecrets;
  withheld: Withheld[];
  unscanned: number;
  binaries: number;
  /**
   * The ids of the request's calls that read a restricted path and have no result yet. They matter only if the provider
   * stores the history.
   */
  openRestrictedCalls: string[];
  /** The stored history that the request refers to, if the provider stores one. */
  thread: ProviderThread | undefined;
  /** The name of a request setting that prevents Docket from reviewing the reply's tool calls, if any. */
  unreviewableSetting: string | undefined;
  model: string | undefined;
}
