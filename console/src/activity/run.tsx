import { useParams } from 'react-router';
import { useGet } from '../api/queries.ts';
import { route } from '../api/request.ts';
import type { RunRecord } from '../api/types.ts';
import { ApprovalStatus } from '../review/approval-status.tsx';
import { Risk } from '../review/risk.tsx';
import { annotate } from '../ui/annotate.tsx';
import { capitalised, duration, firstLine, inWords, shortId } from '../ui/format.ts';
import { IdLink, Status, Time } from '../ui/labels.tsx';
import { Card, DetailList, Header, Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';
import { Loaded } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';

export function RunView() {
  const { id = '' } = useParams();
  return <Loaded query={useGet<RunRecord>(route`/runs/${id}`)}>{(run) => <Run {...run} />}</Loaded>;
}

function Run({ id, caller, verdict, error, risk, decisions, packets, outputs, ...run }: RunRecord) {
  const texts = Object.entries({
    prompt: run.originalPrompt,
    coder: outputs.coder,
    reviewer: outputs.reviewer,
    result: outputs.final,
  });
  return (
    <>
      <Header title={firstLine(run.prompt) || `Run ${shortId(id)}`} breadcrumb={['/activity', 'Activity', shortId(id)]}>
        <Status is={run.status} />
        <span>{run.kind}</span>
        <Time at={run.startedAt} />
        {run.milliseconds !== null && <span>took {duration(run.milliseconds)}</span>}
      </Header>
      {error && (
        <p className={run.status === 'waiting' ? 'callout warning' : 'callout danger'}>{annotate(error.message)}</p>
      )}
      {run.status === 'interrupted' && (
        <p className="callout danger">
          Its process ended before the run did. The ledger records what it had done by then.
        </p>
      )}
      <div className="card padded">
        <DetailList
          of={{
            Caller: `${caller.actor} (${caller.role}), by ${caller.surface}`,
            Mode: run.mode,
            Models: Object.entries(run.models)
              .map(([role, model]) => `${role}: ${model}`)
              .join(', '),
            Packets: packets.length > 0 && (
              <span className="meta">
                {packets.map((packet) => (
                  <IdLink key={packet} kind="packet" id={packet} />
                ))}
              </span>
            ),
            Session: run.sessionId && <IdLink kind="session" id={run.sessionId} />,
            Resumes: run.resumes && <IdLink kind="run" id={run.resumes} />,
            Escalated: run.escalationReason,
            Verdict: verdict && `Confidence ${verdict.confidence}, conflict ${verdict.conflict}. ${verdict.reason}`,
            'To continue': run.status === 'waiting' && <code>docket resume {shortId(id)}</code>,
          }}
        />
      </div>
      {texts.map(
        ([name, text]) =>
          text && (
            <Card key={name} title={capitalised(name)}>
              <div className="padded">
                <StoredText mono text={text} />
              </div>
            </Card>
          ),
      )}
      {decisions.length > 0 && (
        <Card title="The guard's decisions">
          <Rows of={decisions}>
            {({ id, action, level, score, basis, outcome, approvalId }) => (
              <Row
                key={id}
                title={<span className="mono">{action}</span>}
                after={
                  outcome === 'waiting' && approvalId ? <ApprovalStatus id={approvalId} /> : <Status is={outcome} />
                }
              >
                <span>
                  risk {score}, {inWords(level)}
                </span>
                <span>by {basis}</span>
                {approvalId && (
                  <span>
                    approval <IdLink kind="approval" id={approvalId} />
                  </span>
                )}
              </Row>
            )}
          </Rows>
        </Card>
      )}
      {risk && <Risk {...risk} />}
    </>
  );
}
