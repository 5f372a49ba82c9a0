import { type Candidate, type Packet, textOf } from '../../context/index.ts';
import type { HookAnswer } from './events.ts';

/**
 * Turns a packet into context for the model. The tag keeps this text from being recalled later, if the agent writes it
 * into its transcript.
 */
export function inject({ parts }: Packet, warning?: string): HookAnswer {
  const text = textOf(parts.filter(({ kind }) => kind !== 'task')).trim();
  return {
    kind: 'context',
    warning,
    text: `<docket-context>\n${text.replaceAll('</docket-context', '< /docket-context')}\n</docket-context>`,
  };
}

/**
 * Returns the packet reference for a text, by which a later hook can check whether the session has already received it.
 */
export const injectedReference = ({ text }: Candidate): string => `told:${text}`;

export const markAsInjected = (candidate: Candidate): Candidate => ({
  ...candidate,
  references: [...(candidate.references ?? []), injectedReference(candidate)],
});
