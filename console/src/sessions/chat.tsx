import { useRef } from 'react';
import { useGet } from '../api/queries.ts';
import type { ModelInfo, Session } from '../api/types.ts';
import { Button, Checkbox, Select, submitHandler, TextArea } from '../ui/forms.tsx';
import { ErrorMessage, Loaded } from '../ui/states.tsx';
import { useTabState } from '../ui/tab-state.ts';
import { StoredText } from '../ui/text.tsx';
import { useUrlState } from '../ui/url-state.ts';
import { useTurn } from './turn.ts';

const ADVICE = {
  remote_not_allowed: 'Choose a local model, or tick “Let the packet leave this machine”.',
  over_budget: 'Shorten the message, or choose a model with a larger context window.',
};

interface Props {
  session: Session;
  /**
   * The session's last message, if it is the user's and has no reply. Sending the same text again does not store it
   * twice.
   */
  unanswered: string | undefined;
}

export const Chat = (props: Props) => (
  <Loaded query={useGet<ModelInfo[]>('/models')}>
    {(models) =>
      models.length > 0 ? (
        <Composer {...props} models={models} />
      ) : (
        <p className="muted">
          To chat here, add a model with <code>docket init</code> and start the server again.
        </p>
      )
    }
  </Loaded>
);

function Composer({ session, unanswered, models }: Props & { models: ModelInfo[] }) {
  const { filterBy, values } = useUrlState();
  const [model = (models.find(({ roles }) => roles.includes('default')) ?? models[0])?.name, setModel] =
    useTabState<string>(`model ${session.id}`);
  const { draft, setDraft, turn, error, send } = useTurn(session);
  const form = useRef<HTMLFormElement>(null);
  const submit = submitHandler((field) => {
    if (!draft.trim() || turn) return;
    if (values.from) filterBy({ from: undefined });
    send({ prompt: draft, model, isRemoteAllowed: field('remote') !== '' });
  });
  return (
    <>
      {turn?.messagesBefore === session.messages && turn.prompt !== unanswered && (
        <div className="card message user">
          <div className="meta">
            <b>User</b>
          </div>
          <StoredText text={turn.prompt} />
        </div>
      )}
      {turn && (
        <div className="card message assistant" aria-busy="true">
          <div className="meta">
            <b>Assistant</b>
            <span>is writing…</span>
          </div>
          <StoredText text={turn.reply} first={100_000} />
        </div>
      )}
      <form ref={form} className="card padded stack" onSubmit={submit}>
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
        <ErrorMessage error={error ?? null} advice={ADVICE} />
        <div className="toolbar">
          <Select
            label="Model"
            value={model}
            onChange={({ target }) => setModel(target.value)}
            options={models.map(({ name, remote }) => [name, remote ? `${name} (remote)` : name])}
          />
          {models.find(({ name }) => name === model)?.remote && (
            <Checkbox label="Let the packet leave this machine" name="remote" />
          )}
          <div className="actions">
            {turn && <Button onClick={turn.stop}>Stop</Button>}
            <Button type="submit" tone="primary" busy={turn !== undefined}>
              Send
            </Button>
          </div>
        </div>
      </form>
    </>
  );
}
