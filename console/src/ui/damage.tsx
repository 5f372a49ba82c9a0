import { number } from './format.ts';

/** The server sends this word in place of a stored text that fails its integrity check. */
export const DAMAGED = '[damaged]';

const ADVICE = 'Verify the ledger, under Activity.';

/** Shows a warning if a response contains a damaged text anywhere. */
export const DamageNote = ({ response }: { response: unknown }) =>
  JSON.stringify(response).includes(JSON.stringify(DAMAGED)) && (
    <p className="callout warning" role="alert">
      Text marked {DAMAGED} was changed in the store, and cannot be shown. {ADVICE}
    </p>
  );

/** Names the ledger entries that the server left out of a response because they are damaged. */
export const DamagedEntries = ({ entries = [] }: { entries: number[] | undefined }) =>
  entries.length > 0 && (
    <p className="callout warning" role="alert">
      {entries.length === 1 ? 'The record of ledger entry' : 'The records of ledger entries'}{' '}
      {entries.map(number).join('; ')} {entries.length === 1 ? 'was' : 'were'} changed in the store, and cannot be shown
      here. {ADVICE}
    </p>
  );
