import { useState } from 'react';
import { useChange, useGet } from '../api/queries.ts';
import { post, route } from '../api/request.ts';
import type { JobReceipt, JobStatus } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { ConfirmPlan } from '../ui/confirm.tsx';
import { capitalised } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { IdLink, Status, Time } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty, ErrorMessage, Loaded } from '../ui/states.tsx';

export const Jobs = () => (
  <>
    <Loaded query={useGet<JobStatus[]>('/jobs', { markDamaged: true })}>
      {(jobs) => (
        <ul className="rows card">
          {jobs.map((job) => (
            <Job key={job.name} {...job} />
          ))}
        </ul>
      )}
    </Loaded>
    <h2>Receipts</h2>
    <Paged<JobReceipt>
      path="/jobs/receipts"
      empty={
        <Empty title="No job has run yet">
          Run one above, or keep <code>docket serve</code> running.
        </Empty>
      }
    >
      {({ job, status, summary, problems, commits, finishedAt }, index) => (
        <Row key={index} title={capitalised(summary)} after={<Status is={status} />}>
          <span className="mono">{job}</span>
          <Time at={finishedAt} />
          {commits.map((id) => (
            <span key={id}>
              commit <IdLink kind="commit" id={id} />
            </span>
          ))}
          {problems.map((problem) => (
            <span key={problem}>{problem}</span>
          ))}
        </Row>
      )}
    </Paged>
  </>
);

const outcomeOf = ({ dryRun, status, summary, problems }: JobReceipt): string =>
  `${dryRun ? 'Dry run' : capitalised(status)}: ${[summary, ...problems].join('; ')}`;

function Job({ name, description, erases, dueAt, running, last, damagedEntries }: JobStatus) {
  const { canManage } = useMe();
  const [isAsking, setAsking] = useState(false);
  const start = (dryRun: boolean) => post<JobReceipt>(route`/jobs/${name}/run`, { dryRun });
  const run = useChange(start);
  const button = (label: string, dryRun: boolean) => (
    <Button
      aria-label={`${label} ${name}`}
      busy={run.isPending && run.variables === dryRun}
      onClick={() => (erases && !dryRun ? setAsking(true) : run.mutate(dryRun))}
    >
      {label}
    </Button>
  );
  return (
    <li className="row">
      <div className="row-main">
        <span className="row-title mono">{name}</span>
        <div className="meta">
          <span>{capitalised(description)}</span>
          {damagedEntries && <span>its last receipt is damaged (ledger entry {damagedEntries.join()})</span>}
          {last && (
            <span>
              last run <Time at={last.finishedAt} />
            </span>
          )}
          <span>
            {Date.parse(dueAt) <= Date.now() ? (
              'due now'
            ) : (
              <>
                due <Time at={dueAt} />
              </>
            )}
          </span>
        </div>
        <ErrorMessage error={run.error} />
        {run.data && (
          <p className={run.data.status === 'failed' ? 'callout danger' : 'callout good'} role="status">
            {outcomeOf(run.data)}
          </p>
        )}
      </div>
      <div className="row-after">
        {running && <Status is="running" />}
        {canManage && (
          <>
            {button('Dry run', true)}
            {button('Run', false)}
          </>
        )}
      </div>
      {isAsking && (
        <ConfirmPlan
          title={`Run ${name}`}
          verb="Erase permanently"
          plan={() => start(true)}
          isEmpty={({ status }) => status !== 'ran'}
          act={() => run.mutateAsync(false).then(outcomeOf)}
          onClose={() => setAsking(false)}
        >
          {({ summary }) => (
            <>
              <p>{capitalised(summary)}.</p>
              <p className="callout warning">This cannot be undone.</p>
            </>
          )}
        </ConfirmPlan>
      )}
    </li>
  );
}
