import { useState } from 'react';
import { get, request } from '../api/request.ts';
import type { ExportPlan } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { ConfirmPlan } from '../ui/confirm.tsx';
import { saveFile } from '../ui/files.ts';
import { bytes, capitalised, number } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { Card, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';

/** How much of the file's end is read to find the closing record, which is far shorter than this. */
const TAIL_BYTES = 4000;

async function download(): Promise<string> {
  const file = await (await request('GET', '/export')).blob();
  if (!/^\{"part":"end",.*\n$/m.test(await file.slice(-TAIL_BYTES).text()))
    throw new Error('The export was interrupted, so nothing was saved');
  saveFile('export.jsonl', file);
  return `Saved export.jsonl, ${bytes(file.size)}.`;
}

export function ExportProfile() {
  const { profile } = useMe();
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Card
        title={`Export ${profile}`}
        aside={
          <Button tone="primary" onClick={() => setAsking(true)}>
            Show the plan…
          </Button>
        }
      >
        <p className="padded">
          Everything that Docket holds about this profile, as one file of JSON Lines: conversations, memory, documents,
          packets, runs and the ledger.
        </p>
      </Card>
      {isAsking && (
        <ConfirmPlan
          title={`Export ${profile}`}
          verb="Download"
          tone="primary"
          plan={() => get<ExportPlan>('/export/plan')}
          act={download}
          onClose={() => setAsking(false)}
        >
          {({ parts }) => (
            <>
              <div className="card">
                <Rows of={parts.filter(({ records }) => records > 0)}>
                  {({ name, description, records }) => (
                    <Row
                      key={name}
                      title={capitalised(name)}
                      after={<span className="numeric">{number(records)}</span>}
                    >
                      {description}
                    </Row>
                  )}
                </Rows>
              </div>
              <p className="callout warning">
                The file has local-only content too. It is not encrypted, and a later erasure does not reach it.
              </p>
            </>
          )}
        </ConfirmPlan>
      )}
    </>
  );
}
