import { useChange } from '../api/queries.ts';
import { post, request, route } from '../api/request.ts';
import type { ExportedPack } from '../api/types.ts';
import { bytes, fullTime, shortId } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';

type Outcome = Omit<ExportedPack, 'document'> & { fileName: string };

const KEPT_FOR = 60_000;

/** Fetched, since a plain link could neither name the profile nor report a failure. Gives the file's name. */
export async function downloadPack(id: string): Promise<string> {
  const response = await request('GET', route`/context-packs/${id}`);
  const download = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? `${id}.json`;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement('a'), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_FOR);
  return download;
}

export const useExport = (sessionId: string) =>
  useChange(async (): Promise<Outcome> => {
    const pack = await post<Omit<Outcome, 'fileName'>>(route`/sessions/${sessionId}/context-packs`);
    return { ...pack, fileName: await downloadPack(pack.id) };
  });

export const Exported = ({ hash, createdAt, created, bytes: size, fileName }: Outcome) => (
  <div className="callout good" role="status">
    <Icon name="check" />
    <div className="grow">
      <strong>
        Context pack{' '}
        <span className="mono" title={hash}>
          {shortId(hash)}
        </span>
        , created <time dateTime={createdAt}>{fullTime(createdAt)}</time>
      </strong>
      <p>
        {!created && 'The session is unchanged, so this is the pack that existed. '}
        {bytes(size)}. Check it with <code>docket verify {fileName}</code>
      </p>
    </div>
  </div>
);
