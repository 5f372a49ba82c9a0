import { type Candidate, type Packet, textOf } from '../../context/index.ts';
import type { HookAnswer } from './events.ts';

/** The tag keeps this text from being recalled, should the agent write it into its transcript. */
export function inject({ parts }: Packet, warning?: string): HookAnswer {
  const text = textOf(parts.filter(({ kind }) => kind !== 'task')).trim();
  return {
    kind: 'context',
    warning,
    text: `<docket-context>\n${text.replaceAll('</docket-context', '< /docket-context')}\n</docket-context>`,
  };
}

/** Names a text among a packet's references, so that a later hook can tell whether the session has been given it. */
export const toldReference = ({ text }: Candidate): string => `told:${text}`;

export const markedAsTold = (candidate: Candidate): Candidate => ({
  ...candidate,
  references: [...(candidate.references ?? []), toldReference(candidate)],
});
