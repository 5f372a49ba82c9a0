import { type Caller, DocketError, lowestTrust, type Privacy, shortId, type Trust } from '../base/index.ts';
import type { View } from '../ledger/index.ts';
import { findPacketRow } from './packet-queries.ts';
import type { Candidate, Source } from './source.ts';
import type { TaskFields } from './task.ts';

/** The properties that a packet passes on to the packets of later steps, whose inputs are derived from it. */
export interface ParentPacket {
  id: string;
  trust: Trust;
  privacy: Privacy;
  localOnly: boolean;
}

export async function readParent(view: View, prefix: string): Promise<ParentPacket> {
  const { id, trust, privacy, stays, hash } = await findPacketRow(view, prefix);
  if (hash === null) throw new DocketError('erased', `Packet ${shortId(id)} was erased`);
  return { id, trust, privacy, localOnly: stays === 1 };
}

export const trustOfTask = ({ role }: Caller): Trust => (role === 'owner' ? 'owner' : 'agent');

/**
 * Builds the source for the task's own instructions, tools and inputs. They pass through the compiler like any
 * candidate, so that they are redacted, counted and recorded.
 */
export function taskInputsSource(
  { instructions, tools = [], inputs = [] }: TaskFields,
  parent: ParentPacket | undefined,
): Source {
  return {
    name: 'inputs',
    async offer({ caller }) {
      const given = (kind: string, heading: string, text: string, more: Partial<Candidate>): Candidate => ({
        kind,
        heading,
        text,
        trust: trustOfTask(caller),
        score: 1,
        reason: 'the task gives it',
        required: true,
        ...more,
      });
      const inherited = lowestTrust(['agent', parent?.trust ?? 'agent']);
      return [
        {
          section: 'instructions',
          candidates: instructions?.trim() ? [given('instructions', '', instructions.trim(), { role: 'system' })] : [],
        },
        {
          section: 'tools',
          candidates: tools.map((tool) =>
            given('tool_schema', '', JSON.stringify(tool), { role: 'system', language: 'json' }),
          ),
        },
        {
          candidates: inputs.map(({ title, text, external }) =>
            given('input', title, text, {
              trust: external ? 'external' : inherited,
              references: parent ? [`packet:${parent.id}`] : [],
            }),
          ),
        },
      ];
    },
  };
}
