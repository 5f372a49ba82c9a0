import { type Caller, DocketError, firstLine, type Level } from '../../base/index.ts';
import type { ProjectFiles } from '../../code/index.ts';
import { usageOf } from '../../context/index.ts';
import type { Core } from '../../core.ts';
import { assess, recordPattern } from '../../guard/index.ts';
import {
  type Adopted,
  argumentsOf,
  conclude,
  type Ending,
  type Fate,
  type HeldSecret,
  type KnownSecrets,
  type Restorer,
  recordFates,
  Screen,
} from '../../models/index.ts';
import type { Redactor } from '../../redact/index.ts';
import type { ReplyCall, ReplyReader, Reviewer } from './reply-reader.ts';

export interface Reviewing {
  core: Core;
  caller: Caller;
  adopted: Adopted;
  files: ProjectFiles | undefined;
  restorer: Restorer;
  redact: Redactor;
  known: KnownSecrets;
  stopsBlocked: boolean;
  /** Is told of each call before the client has all of it. */
  note(call: ReplyCall, restored: HeldSecret[]): Promise<void>;
}

/** Restores and rates what one reply holds, and records it. What the client need not wait for is done afterwards. */
export class Review implements Reviewer {
  readonly #setting: Reviewing;
  readonly #left: Fate[] = [];
  readonly #recorded = new Set<string>();
  readonly #levels = new Map<ReplyCall, Level>();
  #blocked: ReplyCall | undefined;

  constructor(setting: Reviewing) {
    this.#setting = setting;
  }

  holdsCall(name: string): boolean {
    return this.#setting.stopsBlocked || this.#setting.restorer.mayChangeCall(name);
  }

  holdsText(text: string): boolean {
    return this.#setting.restorer.isUnfinished(text);
  }

  async reviewCall(call: ReplyCall): Promise<string> {
    const { level, reasons = [] } = this.#setting.stopsBlocked ? await this.#rate(call) : {};
    if (level === 'block') {
      this.#blocked = call;
      throw new DocketError(
        'blocked',
        `The guard stopped the model's call of ${firstLine(call.name, 64)}. ${reasons[0]?.replace(/\.$/, '')}`,
      );
    }
    return this.#restoring(async (fates) => {
      const text = await this.#setting.restorer.inCall(call.name, call.arguments, fates);
      await this.#setting.note(
        call,
        fates.flatMap(({ secret }) => secret ?? []),
      );
      return text;
    });
  }

  reviewText(text: string): Promise<string> {
    return this.#restoring((fates) => this.#setting.restorer.inText(text, fates));
  }

  /** A secret goes back only once that is on the ledger. */
  async #restoring(restore: (fates: Fate[]) => string | Promise<string>): Promise<string> {
    const { core, caller, adopted } = this.#setting;
    const fates: Fate[] = [];
    const text = await restore(fates);
    const keyOf = ({ placeholder, tool }: Fate) => `${placeholder.fingerprint} ${tool}`;
    const restored = fates.filter((fate) => !fate.left && (fate.tool !== null || !this.#recorded.has(keyOf(fate))));
    for (const fate of fates) if (fate.left) this.#left.push(fate);
    for (const fate of restored) this.#recorded.add(keyOf(fate));
    if (restored.length > 0)
      await core.ledger.write(caller, async (journal) => recordFates(journal, adopted.call.id, restored));
    return text;
  }

  async #rate(call: ReplyCall) {
    const { core, files } = this.#setting;
    const assessment = await assess(core, {
      action: { kind: 'tool', name: call.name, arguments: argumentsOf(call.arguments) },
      files,
    });
    this.#levels.set(call, assessment.level);
    return assessment;
  }

  async conclude(
    { text, calls, facts }: ReplyReader,
    status: Ending['status'],
    problem: string | undefined,
  ): Promise<void> {
    const { core, caller, adopted, redact, known } = this.#setting;
    const screen = new Screen(redact, known);
    const mask = (given: string) => screen.text(given).toWellFormed();
    const toolCalls: Ending['toolCalls'] = [];
    for (const call of calls) {
      const level = this.#levels.get(call) ?? (await this.#rate(call)).level;
      toolCalls.push({ id: mask(call.id), name: mask(call.name), arguments: screen.json(call.arguments), level });
    }
    const blocked = this.#blocked && toolCalls[calls.indexOf(this.#blocked)];
    await conclude(core, { ...caller, sessionId: adopted.sessionId }, adopted, {
      status,
      text: mask(text),
      toolCalls,
      usage: usageOf(facts.input, facts.output),
      problem: problem === undefined ? null : firstLine(mask(problem), 500),
      responseId: facts.id,
      also: async (journal) => {
        recordFates(journal, adopted.call.id, this.#left);
        if (!blocked) return;
        const action = adopted.adoption.recording.metadataOnly ? blocked.name : `${blocked.name} ${blocked.arguments}`;
        await recordPattern(
          journal,
          'refusal',
          { action, runId: null },
          { callId: adopted.call.id, code: 'blocked', why: 'level' },
        );
      },
    });
  }
}
