import { refresh, refreshSignInIfRefused } from '../api/queries.ts';
import { stream } from '../api/stream.ts';
import type { Session, Turn } from '../api/types.ts';
import { isUnsaved, useTabState, useUnsavedState } from '../ui/tab-state.ts';

interface ActiveTurn {
  prompt: string;
  reply: string;
  /** The number of messages that the session had before this turn. */
  messagesBefore: number;
  stop(): void;
}

interface Question {
  prompt: string;
  model: string | undefined;
  isRemoteAllowed: boolean;
}

/** Manages a session's draft message and the reply that is streaming. Both survive navigation to another view. */
export function useTurn({ id, project, messages: messagesBefore }: Session) {
  const [draft = '', setDraft] = useUnsavedState<string>(`message ${id}`);
  const [turn, setTurn] = useUnsavedState<ActiveTurn>(`turn ${id}`);
  const [error, setError] = useTabState<Error>(`error ${id}`);

  async function send({ prompt, model, isRemoteAllowed }: Question): Promise<void> {
    const running = new AbortController();
    let reply = '';
    const onText = (text: string) => {
      reply += text;
      setTurn({ prompt, reply, messagesBefore, stop: () => running.abort() });
    };
    onText('');
    setDraft(undefined);
    setError(undefined);
    const body = {
      prompt,
      model,
      privacy: isRemoteAllowed ? 'remote_allowed' : undefined,
      sessionId: id,
      project: project ?? undefined,
    };
    try {
      await stream<Turn>('/runs/chat', body, { signal: running.signal, onText });
    } catch (error) {
      if (!isUnsaved(`message ${id}`)) setDraft(prompt);
      if (!running.signal.aborted) setError(error as Error);
      refreshSignInIfRefused(error);
    }
    await refresh();
    setTurn(undefined);
  }

  return { draft, setDraft: (text: string) => setDraft(text || undefined), turn, error, send };
}
