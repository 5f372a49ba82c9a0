import { type Caller, firstLine, type Level } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import { usageOf } from '../../context/index.ts';
import { assess, recordPattern } from '../../guard/index.ts';
import type { Journal } from '../../ledger/index.ts';
import type { ModelServices } from '../../models/index.ts';
import { argumentsOf } from '../inspect-call.ts';
import type { InterceptionPolicy } from '../policy.ts';
import type { ProviderToolCall, ReplyMetadata } from '../protocols/protocol.ts';
import type { Adopted } from '../records/adoption.ts';
import { type ReplyRecord, recordReply } from '../records/record-reply.ts';
import type { HeldSecret, KnownSecrets } from '../secrets/known-secrets.ts';
import { RequestMasker } from '../secrets/request-masker.ts';
import type { RestoreOutcome, SecretRestorer } from '../secrets/restorer.ts';
import type { CallReview, Reviewer } from './reply-reader.ts';

export interface ReviewContext {
  services: ModelServices;
  caller: Caller;
  policy: InterceptionPolicy;
  files: ProjectFiles | undefined;
  adopted: Adopted;
  restorer: SecretRestorer;
  /** The secrets of the request, which the reply may repeat. */
  known: KnownSecrets;
  /** Whether the model has seen a placeholder, which it could write into a file. */
  hasSeenPlaceholder: boolean;
  /** Called for each tool call that is forwarded to the client, before the client has received all of it. */
  onCall(call: ProviderToolCall, restored: HeldSecret[]): Promise<void>;
}

interface Stop {
  cause: 'level' | 'placeholder';
  notice: string;
}

/** Applies policy to one reply: rates its tool calls, stops some, puts masked values back, and records all of that. */
export class ReplyReview implements Reviewer {
  readonly holdsCalls: boolean;
  readonly #context: ReviewContext;
  readonly #unrestored: RestoreOutcome[] = [];
  readonly #restoredInText = new Set<string | undefined>();
  readonly #levels = new Map<ProviderToolCall, Level>();
  readonly #stops = new Map<ProviderToolCall, Stop>();

  constructor(context: ReviewContext) {
    const { observe, stopBlocked } = context.policy.settings;
    this.#context = context;
    this.holdsCalls = !observe && (stopBlocked || context.hasSeenPlaceholder);
  }

  get stoppedCalls(): number {
    return this.#stops.size;
  }

  holdsText(text: string): boolean {
    return this.#context.restorer.isUnfinished(text);
  }

  async reviewCall(call: ProviderToolCall): Promise<CallReview> {
    const { policy, restorer, onCall } = this.#context;
    const { level, reasons = [] } = this.holdsCalls && policy.settings.stopBlocked ? await this.#rate(call) : {};
    if (level === 'block') {
      const advice = 'Do not try it in another form. Go on without it, or ask the user to do it.';
      return this.#stop(call, 'level', `The guard rates it as block. ${reasons.join(' ')} ${advice}`);
    }
    const restored = this.holdsCalls ? await restorer.inCall(call.name, call.arguments) : undefined;
    await this.#record(restored?.outcomes ?? []);
    if (restored?.stop) return this.#stop(call, 'placeholder', restored.stop);
    await onCall(call, restored?.outcomes.flatMap(({ secret }) => secret ?? []) ?? []);
    return { arguments: restored?.arguments ?? call.arguments };
  }

  async reviewText(given: string): Promise<string> {
    const { text, outcomes } = this.#context.restorer.inText(given);
    // A stream may repeat its whole text at the end, so each restored placeholder is recorded on the ledger only once.
    const fresh = outcomes.filter(({ placeholder }) => !this.#restoredInText.has(placeholder.fingerprint));
    for (const { placeholder } of fresh) this.#restoredInText.add(placeholder.fingerprint);
    await this.#record(fresh);
    return text;
  }

  #stop(call: ProviderToolCall, cause: Stop['cause'], why: string): CallReview {
    const name = this.#context.policy.redact(firstLine(call.name, 64)).text;
    // The notice may be joined to a text that the model wrote, so it starts a paragraph of its own.
    const notice = `\n\n[Docket stopped a call of ${name}, which did not run. ${why}]`;
    this.#stops.set(call, { cause, notice });
    return { notice };
  }

  /**
   * Records restored values on the ledger before they are released. Placeholders that were not restored are recorded
   * later, with the reply.
   */
  async #record(outcomes: readonly RestoreOutcome[]): Promise<void> {
    const { services, caller, adopted } = this.#context;
    this.#unrestored.push(...outcomes.filter(({ left }) => left));
    const restored = outcomes.filter(({ left }) => !left);
    if (restored.length > 0)
      await services.ledger.write(caller, async (journal) => recordOutcomes(journal, adopted.call.id, restored));
  }

  async #rate(call: ProviderToolCall) {
    const { services, files } = this.#context;
    const action = { kind: 'tool', name: call.name, arguments: argumentsOf(call.arguments) } as const;
    const assessment = await assess(services, { action, files });
    this.#levels.set(call, assessment.level);
    return assessment;
  }

  async recordReply(
    { text, calls, metadata }: { text: string; calls: ProviderToolCall[]; metadata: ReplyMetadata },
    status: ReplyRecord['status'],
    problem: string | undefined,
  ): Promise<void> {
    const { services, caller, adopted, policy, known } = this.#context;
    const masker = new RequestMasker(policy.redact, known);
    const mask = (given: string) => masker.text(given).toWellFormed();
    const toolCalls: ReplyRecord['toolCalls'] = [];
    const refused: { action: string; why: Stop['cause'] }[] = [];
    for (const call of calls) {
      const level = this.#levels.get(call) ?? (await this.#rate(call)).level;
      const [name, args, stop] = [mask(call.name), masker.json(call.arguments), this.#stops.get(call)];
      toolCalls.push({
        id: mask(call.id),
        name,
        arguments: args,
        level,
        ...(stop && { stopped: mask(stop.notice.trim()) }),
      });
      if (stop) refused.push({ action: policy.settings.metadataOnly ? name : `${name} ${args}`, why: stop.cause });
    }
    await recordReply(services, { ...caller, sessionId: adopted.sessionId }, adopted, {
      status,
      text: mask(text),
      truncated: metadata.isTruncated,
      toolCalls,
      usage: usageOf(metadata),
      problem: problem === undefined ? null : firstLine(mask(problem), 500),
      responseId: metadata.id,
      writeMore: async (journal) => {
        const callId = adopted.call.id;
        recordOutcomes(journal, callId, this.#unrestored);
        for (const { action, why } of refused)
          await recordPattern(
            journal,
            'refusal',
            { action, runId: null, packets: [adopted.packetId] },
            { callId, code: 'blocked', why },
          );
      },
    });
  }
}

/** Records each distinct outcome on the ledger. An entry identifies the secret only by its fingerprint. */
export function recordOutcomes(journal: Journal, subject: string, outcomes: readonly RestoreOutcome[]): void {
  const details = outcomes.map(({ placeholder: { kind, fingerprint = null }, tool, left }) => ({
    kind: kind.slice(0, 40),
    fingerprint,
    tool: tool && /^[\w.-]{1,64}$/.test(tool) ? journal.profileServices.redact(tool).text : null,
    why: left,
  }));
  for (const one of new Map(details.map((fields) => [JSON.stringify(fields), fields])).values())
    journal.append({ type: one.why ? 'placeholder.left' : 'placeholder.restored', subject, details: one });
}
