import { Link } from 'react-router';
import { useChange } from '../api/queries.ts';
import { post, route } from '../api/request.ts';
import type { Packet, TaskInput } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Button, Checkbox, Field, Select, submitHandler, TextArea } from '../ui/forms.tsx';
import { pathTo } from '../ui/labels.tsx';
import { Header } from '../ui/layout.tsx';
import { ErrorMessage } from '../ui/states.tsx';
import { useTabState } from '../ui/tab-state.ts';
import { Budget } from './budget.tsx';
import { Parts } from './parts.tsx';

const BLANK = { summary: '', maxTokens: '8000', maxItems: '', memory: true, recall: true };

export function BuildPacket() {
  const { projects } = useMe();
  const [task = { ...BLANK, project: projects[0] ?? '' }, setTask] = useTabState<typeof BLANK & { project: string }>(
    'task',
  );
  const [[packet, previous] = [], setBuilt] = useTabState<Packet[]>('built packets');
  const build = useChange(async () => {
    const input: TaskInput = {
      ...task,
      project: task.project || undefined,
      maxTokens: Number(task.maxTokens),
      maxItems: Number(task.maxItems) || undefined,
    };
    const built = await post<Packet>('/packets', input);
    setBuilt(packet ? [built, packet] : [built]);
  });
  const text = (name: 'summary' | 'project' | 'maxTokens' | 'maxItems') => ({
    value: task[name],
    onChange: ({ target }: { target: { value: string } }) => setTask({ ...task, [name]: target.value }),
  });
  const choice = (label: string, name: 'memory' | 'recall') => (
    <Checkbox
      label={label}
      checked={task[name]}
      onChange={({ target }) => setTask({ ...task, [name]: target.checked })}
    />
  );
  return (
    <>
      <Header title="Build a packet" breadcrumb={['/packets', 'Packets', 'New']}>
        See what a model would get for a task. The packet is recorded on the ledger, but not sent to a model.
      </Header>
      <form className="card padded stack" onSubmit={submitHandler(() => build.mutate())}>
        <TextArea
          label="Task"
          {...text('summary')}
          rows={3}
          required
          placeholder="Cookies with an empty value are dropped"
        />
        <div className="toolbar">
          <Select
            label="Project"
            {...text('project')}
            options={[...projects.map((name) => [name, name] as const), ['', 'No code']]}
          />
          <Field label="Budget in tokens" {...text('maxTokens')} type="number" min={1} required />
          <Field label="Item limit" {...text('maxItems')} type="number" min={1} placeholder="None" />
          {choice('Memory', 'memory')}
          {choice('Earlier messages', 'recall')}
          <div className="actions">
            <Button type="submit" tone="primary" busy={build.isPending}>
              Build
            </Button>
          </div>
        </div>
        <ErrorMessage
          error={build.error}
          advice={{ over_budget: 'Raise “Budget in tokens” or “Item limit”, or ask for less.' }}
        />
      </form>
      {packet && (
        <>
          <div className="actions" role="status">
            <Link className="button" to={pathTo('packet', packet.id)}>
              Open the trace
            </Link>
            {previous && (
              <Link className="button" to={route`/packets/${previous.id}/diff/${packet.id}`}>
                Compare with the previous build
              </Link>
            )}
          </div>
          <Budget packet={packet} />
          <Parts key={packet.id} packet={packet} />
        </>
      )}
    </>
  );
}
