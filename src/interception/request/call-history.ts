import type { InspectedCall } from '../inspect-call.ts';
import type { Withheld } from '../withholding.ts';

export interface ResultIdentity {
  id: string | undefined;
  name: string | undefined;
  /** The id of a process that the result reports as still running. */
  startedProcess: string | undefined;
}

/** Pairs the tool results of one request with their calls, in the order in which they appear. */
export class CallHistory {
  readonly #byId = new Map<string, InspectedCall>();
  /** The calls of the latest reply that have no result yet. */
  #open: { id: string | undefined; call: InspectedCall }[] = [];
  #hasResults = false;
  /** The processes that may still be printing a restricted file. */
  readonly #restrictedProcesses = new Map<string, Withheld>();

  add(id: string | undefined, given: InspectedCall): InspectedCall {
    if (this.#hasResults) this.endReply();
    const call = this.#withProcesses(given);
    if (id !== undefined) this.#byId.set(id, call);
    this.#open.push({ id, call });
    return call;
  }

  /** Forgets the calls that were never answered, so that they are not paired with the results of later calls. */
  endReply(): void {
    [this.#open, this.#hasResults] = [[], false];
  }

  /**
   * Finds the call that a result answers. Gemini and Ollama do not require ids, so a result without one answers the
   * first open call with the same name, which is how the model reads it.
   */
  answer({ id, name, startedProcess }: ResultIdentity): InspectedCall | undefined {
    this.#hasResults = true;
    const byId = this.#open.findIndex((open) => id !== undefined && open.id === id);
    const earlier = byId < 0 && id !== undefined ? this.#byId.get(id) : undefined;
    const fits = (open: { id: string | undefined; call: InspectedCall }) =>
      (id === undefined || open.id === undefined) && (!name || open.call.name === name);
    const at = byId >= 0 || earlier ? byId : this.#open.findIndex(fits);
    const call = at < 0 ? earlier : this.#open.splice(at, 1)[0]?.call;
    if (call?.withheld && startedProcess !== undefined) this.#restrictedProcesses.set(startedProcess, call.withheld);
    return call;
  }

  /**
   * Marks a call as withheld if it polls a process that read a restricted file. Such a call names only the process, not
   * the file.
   */
  #withProcesses(call: InspectedCall): InspectedCall {
    let { withheld } = call;
    for (const { id, isPoll } of call.processes) {
      if (call.withheld) this.#restrictedProcesses.set(id, call.withheld);
      else if (isPoll) withheld ??= this.#restrictedProcesses.get(id);
      else this.#restrictedProcesses.delete(id);
    }
    return withheld === call.withheld ? call : { ...call, withheld };
  }
}
