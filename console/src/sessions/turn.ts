import { checkSignInOn, refresh } from '../api/queries.ts';
import { stream } from '../api/stream.ts';
import type { Session, Turn } from '../api/types.ts';
import { isUnsaved, useKept, useUnsaved } from '../ui/kept.ts';

interface TurnUnderWay {
  prompt: string;
  reply: string;
  /** How many messages the session had before it. */
  after: number;
  stop(): void;
}

interface Question {
  prompt: string;
  model: string | undefined;
  isRemoteAllowed: boolean;
}

/** A session's draft and the turn that is under way. Both go on while another view is open. */
export function useTurn({ id, project, messages: after }: Session) {
  const [draft = '', setDraft] = useUnsaved<string>(`message ${id}`);
  const [turn, setTurn] = useUnsaved<TurnUnderWay>(`turn ${id}`);
  const [error, setError] = useKept<Error>(`error ${id}`);

  async function send({ prompt, model, isRemoteAllowed }: Question): Promise<void> {
    const running = new AbortController();
    let reply = '';
    const onText = (text: string) => {
      reply += text;
      setTurn({ prompt, reply, after, stop: () => running.abort() });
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
      checkSignInOn(error);
    }
    await refresh();
    setTurn(undefined);
  }

  return { draft, setDraft: (text: string) => setDraft(text || undefined), turn, error, send };
}
