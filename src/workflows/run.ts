import { type Caller, DocketError, type Live, resolveModel, shortId } from '../base/index.ts';
import { buildPacket, type Packet, type Source, type TaskFields } from '../context/index.ts';
import { type Reply, type Sending, send } from '../models/index.ts';
import { sessionRow } from '../sessions/index.ts';
import { agentFor, type WorkflowServices } from './services.ts';

export interface Consultation {
  packet: Packet;
  reply: Reply;
}

interface Consulting extends Sending {
  /** In place of the usual ones. */
  sources?: readonly Source[];
}

/** One use of a workflow, with the callers that it acts for. */
export class Run {
  readonly services: WorkflowServices;
  readonly asker: Caller;
  readonly live: Live;
  agent: Caller;

  constructor(services: WorkflowServices, asker: Caller, kind: string, live: Live) {
    this.services = services;
    this.asker = asker;
    this.live = live;
    this.agent = agentFor(asker, kind);
  }

  /** Files all that follows under a session that is still open. */
  async joinSession(reference: string): Promise<{ id: string; project: string | null }> {
    const {
      id,
      project,
      closed_at: closedAt,
    } = await this.services.ledger.read(this.asker.profile, (view) => sessionRow(view, reference));
    if (closedAt !== null)
      throw new DocketError('conflict', `Session ${shortId(id)} is closed`, { hint: 'Start a new one.' });
    if (this.asker.sessionId && this.asker.sessionId !== id)
      throw new DocketError('invalid_input', "That is another session than the caller's");
    this.agent = { ...this.agent, sessionId: id };
    return { id, project };
  }

  /** Builds a packet for the role's model, and sends it. */
  async consult(role: string, task: TaskFields, { sources, ...sending }: Consulting = {}): Promise<Consultation> {
    const { services, agent } = this;
    const model = resolveModel(role, services.config);
    const packet = await buildPacket({ ...services, sources: sources ?? services.sources }, agent, {
      ...task,
      model: role,
    });
    const reply = await send(services, agent, packet, model, { ...sending, signal: this.live.signal });
    return { packet, reply };
  }
}
