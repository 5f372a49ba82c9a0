import { useChange, useGet } from '../api/queries.ts';
import { post, route } from '../api/request.ts';
import type { JobReceipt, JobStatus } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { capitalised } from '../ui/format.ts';
import { Button } from '../ui/forms.tsx';
import { IdLink, Status, Time } from '../ui/labels.tsx';
import { Row } from '../ui/layout.tsx';
import { Paged } from '../ui/lists.tsx';
import { Empty, Loaded, Problem } from '../ui/states.tsx';

export const Jobs = () => (
  <>
    <Loaded query={useGet<JobStatus[]>('/jobs')}>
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

function Job({ name, description, dueAt, running, last }: JobStatus) {
  const { canWrite } = useMe();
  const run = useChange((dryRun: boolean) => post<JobReceipt>(route`/jobs/${name}/run`, { dryRun }));
  const button = (label: string, dryRun: boolean) => (
    <Button
      aria-label={`${label} ${name}`}
      busy={run.isPending && run.variables === dryRun}
      onClick={() => run.mutate(dryRun)}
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
        <Problem error={run.error} />
        {run.data && (
          <p className={run.data.status === 'failed' ? 'callout danger' : 'callout good'} role="status">
            {run.data.dryRun ? 'Dry run' : capitalised(run.data.status)}:{' '}
            {[run.data.summary, ...run.data.problems].join('; ')}
          </p>
        )}
      </div>
      <div className="row-after">
        {running && <Status is="running" />}
        {canWrite && (
          <>
            {button('Dry run', true)}
            {button('Run', false)}
          </>
        )}
      </div>
    </li>
  );
}
