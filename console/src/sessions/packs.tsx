import { useMutation } from '@tanstack/react-query';
import type { PackSummary } from '../api/types.ts';
import { useComparePicker } from '../ui/compare-picker.tsx';
import { Filters } from '../ui/filters.tsx';
import { bytes, fullTime, plural, shortId } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Icon } from '../ui/icon.tsx';
import { Badge, IdLink } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty, ErrorMessage } from '../ui/states.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { downloadPack } from './export.tsx';

export function Packs() {
  const { hash, sessionId, since, until } = useUrlState().values;
  const pair = useComparePicker('/sessions/packs');
  const download = useMutation({ mutationFn: downloadPack });
  const empty = (
    <Empty title={hash || sessionId || since || until ? 'No pack matches' : 'No context packs yet'}>
      Open a conversation and choose Export Context Pack to make one.
    </Empty>
  );
  return (
    <>
      <Filters
        fields={{
          hash: { label: 'Hash starts with' },
          sessionId: { label: 'Session id' },
          since: { label: 'From (UTC)', type: 'date' },
          until: { label: 'To (UTC)', type: 'date' },
        }}
      >
        {pair.button}
      </Filters>
      <ErrorMessage error={download.error} />
      <Paged<PackSummary>
        path="/context-packs"
        hasTexts={false}
        filter={{ hash, sessionId, since, until }}
        empty={empty}
      >
        {(pack) => (
          <Row
            key={pack.id}
            before={pair.checkbox(pack)}
            title={
              <span className="mono" title={pack.hash}>
                {pack.hash.slice(0, 16)}
              </span>
            }
            after={
              <>
                {pack.partial && <Badge>partial</Badge>}
                <Button
                  aria-label={`Download ${shortId(pack.hash)}, ${bytes(pack.bytes)}`}
                  busy={download.isPending && download.variables === pack.id}
                  onClick={() => download.mutate(pack.id)}
                >
                  <Icon name="download" /> {bytes(pack.bytes)}
                </Button>
              </>
            }
          >
            <span>
              session <IdLink kind="session" id={pack.sessionId} />
            </span>
            <span>{plural(pack.messages, 'message')}</span>
            <time dateTime={pack.createdAt}>{fullTime(pack.createdAt)}</time>
          </Row>
        )}
      </Paged>
    </>
  );
}
