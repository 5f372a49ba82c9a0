import { useState } from 'react';
import { Link } from 'react-router';
import { useChange } from '../api/queries.ts';
import { post, route } from '../api/request.ts';
import type { Packet, TaskInput } from '../api/types.ts';
import { useMe } from '../shell/me.ts';
import { Button, Field, Select, submitted, TextArea } from '../ui/forms.tsx';
import { placeOf } from '../ui/labels.tsx';
import { Header } from '../ui/layout.tsx';
import { Problem } from '../ui/states.tsx';
import { Budget } from './budget.tsx';
import { Parts } from './parts.tsx';

export function BuildPacket() {
  const { projects } = useMe();
  const [[packet, previous], setBuilt] = useState<Packet[]>([]);
  const build = useChange((task: TaskInput) => post<Packet>('/packets', task));
  const submit = submitted((field) =>
    build.mutate(
      {
        summary: field('summary'),
        project: field('project') || undefined,
        maxTokens: Number(field('maxTokens')),
        maxItems: Number(field('maxItems')) || undefined,
        memory: field('memory') !== '',
        recall: field('recall') !== '',
      },
      { onSuccess: (built) => setBuilt(packet ? [built, packet] : [built]) },
    ),
  );
  return (
    <>
      <Header title="Build a packet" trail={['/packets', 'Packets', 'New']}>
        See what a task would get. The packet goes on the ledger, and to no model.
      </Header>
      <form className="card padded stack" onSubmit={submit}>
        <TextArea label="Task" name="summary" rows={3} required placeholder="Cookies with an empty value are dropped" />
        <div className="toolbar">
          <Select
            label="Project"
            name="project"
            options={[...projects.map((name) => [name, name] as const), ['', 'No code']]}
          />
          <Field label="Budget in tokens" name="maxTokens" type="number" min={1} defaultValue={8000} required />
          <Field label="Item limit" name="maxItems" type="number" min={1} placeholder="None" />
          <label className="choice">
            <input type="checkbox" name="memory" defaultChecked /> Memory
          </label>
          <label className="choice">
            <input type="checkbox" name="recall" defaultChecked /> Earlier messages
          </label>
          <div className="actions">
            <Button type="submit" tone="primary" busy={build.isPending}>
              Build
            </Button>
          </div>
        </div>
        <Problem error={build.error} />
      </form>
      {packet && (
        <>
          <div className="actions" role="status">
            <Link className="button" to={placeOf('packet', packet.id)}>
              Open the trace
            </Link>
            {previous && (
              <Link className="button" to={route`/packets/${previous.id}/diff/${packet.id}`}>
                Compare with the last try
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
