import { useChange } from '../api/queries.ts';
import { post, request, route } from '../api/request.ts';
import type { ExportedPack, Session } from '../api/types.ts';
import { saveFile } from '../ui/files.ts';
import { bytes, fullTime, shortId } from '../ui/format.ts';
import { Icon } from '../ui/icon.tsx';

type Outcome = Omit<ExportedPack, 'document'> & { fileName: string; sessionUpdatedAt: string };

/**
 * Downloads a context pack and returns the file's name. It uses fetch, because a plain link could neither send the
 * profile header nor report an error.
 */
export async function downloadPack(id: string): Promise<string> {
  const response = await request('GET', route`/context-packs/${id}`);
  const download = /filename="(.+)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? `${id}.json`;
  saveFile(download, await response.blob());
  return download;
}

export const useExport = ({ id, updatedAt }: Session) =>
  useChange(async (): Promise<Outcome> => {
    const pack = await post<Omit<ExportedPack, 'document'>>(route`/sessions/${id}/context-packs`);
    return { ...pack, sessionUpdatedAt: updatedAt, fileName: await downloadPack(pack.id) };
  });

export const Exported = ({
  hash,
  createdAt,
  created,
  bytes: size,
  fileName,
  sessionUpdatedAt,
  session,
}: Outcome & { session: Session }) => (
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
        {sessionUpdatedAt !== session.updatedAt
          ? 'The session has changed since, so export it again to include the changes. '
          : !created && 'The session is unchanged, so this is the existing pack. '}
        {bytes(size)}. Check it with <code>docket verify {fileName}</code>
      </p>
    </div>
  </div>
);
