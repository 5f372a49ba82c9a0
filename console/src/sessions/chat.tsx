import { useEffect, useRef, useState } from 'react';
import { useChange, useGet } from '../api/queries.ts';
import { stream } from '../api/stream.ts';
import type { ModelInfo, Session } from '../api/types.ts';
import { useAddress } from '../ui/address.ts';
import { Button, Select, submitted, TextArea } from '../ui/forms.tsx';
import { Loaded, Problem } from '../ui/states.tsx';
import { StoredText } from '../ui/text.tsx';

export const Chat = ({ session }: { session: Session }) => (
  <Loaded query={useGet<ModelInfo[]>('/models')}>
    {(models) =>
      models.length > 0 ? (
        <Composer session={session} models={models} />
      ) : (
        <p className="muted">
          To chat here, add a model with <code>docket init</code> and start the server again.
        </p>
      )
    }
  </Loaded>
);

function Composer({ session, models }: { session: Session; models: ModelInfo[] }) {
  const { filterBy, values } = useAddress();
  const [model, setModel] = useState((models.find(({ roles }) => roles.includes('default')) ?? models[0])?.name);
  const [draft, setDraft] = useState('');
  const [reply, setReply] = useState('');
  const running = useRef<AbortController>(null);
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => () => running.current?.abort(), []);
  const turn = useChange(
    async ({ prompt, isRemoteAllowed }: { prompt: string; isRemoteAllowed: boolean; after: number }) => {
      running.current = new AbortController();
      const { signal } = running.current;
      const privacy = isRemoteAllowed ? 'remote_allowed' : undefined;
      const question = { prompt, model, privacy, sessionId: session.id, project: session.project ?? undefined };
      setReply('');
      setDraft('');
      if (values.from) filterBy({ from: undefined });
      await stream('/runs/chat', question, { signal, onText: (text) => setReply((known) => known + text) }).catch(
        (error: unknown) => {
          setDraft((typed) => typed || prompt);
          if (!signal.aborted) throw error;
        },
      );
    },
  );
  const send = submitted((field) => {
    if (draft.trim() && !turn.isPending)
      turn.mutate({ prompt: draft, isRemoteAllowed: field('remote') !== '', after: session.messages });
  });
  return (
    <>
      {turn.isPending && turn.variables.after === session.messages && (
        <div className="card message user">
          <div className="meta">
            <b>User</b>
          </div>
          <StoredText text={turn.variables.prompt} />
        </div>
      )}
      {turn.isPending && (
        <div className="card message assistant" aria-busy="true">
          <div className="meta">
            <b>Assistant</b>
            <span>is writing…</span>
          </div>
          <StoredText text={reply} first={100_000} />
        </div>
      )}
      <form ref={form} className="card padded stack" onSubmit={send}>
        <TextArea
          label="Message"
          rows={3}
          value={draft}
          placeholder="Enter sends, and Shift+Enter starts a new line"
          onChange={({ target }) => setDraft(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            form.current?.requestSubmit();
          }}
        />
        <Problem error={turn.error} />
        <div className="toolbar">
          <Select
            label="Model"
            value={model}
            onChange={({ target }) => setModel(target.value)}
            options={models.map(({ name, remote }) => [name, remote ? `${name} (remote)` : name])}
          />
          {models.find(({ name }) => name === model)?.remote && (
            <label className="choice">
              <input type="checkbox" name="remote" /> Let the packet leave this machine
            </label>
          )}
          <div className="actions">
            {turn.isPending && <Button onClick={() => running.current?.abort()}>Stop</Button>}
            <Button type="submit" tone="primary" busy={turn.isPending}>
              Send
            </Button>
          </div>
        </div>
      </form>
    </>
  );
}
