import type * as z from 'zod';
import { type Live, liveAnd, operationsOver, type Run as RunOperation } from '../base/index.ts';
import { type Answer, answerSchema, ask, questionSchema } from './ask.ts';
import { chat, type Turn, turnSchema } from './chat.ts';
import { type Learned, learn, learnedSchema, learnInputSchema } from './learning/learn.ts';
import { Run } from './run.ts';
import type { WorkflowServices } from './services.ts';

const operation = operationsOver<WorkflowServices>();

const askOnce = operation({
  name: 'runner.ask',
  summary: 'Answers a question over the project and memory.',
  role: 'agent',
  streams: true,
  input: questionSchema,
  output: answerSchema,
  handle: (services, caller, input, live) => ask(new Run(services, caller, 'ask', live), input),
});

const chatTurn = operation({
  name: 'runner.chat',
  summary: 'Takes one turn of a conversation, in which the model can search memory and propose commits.',
  role: 'agent',
  streams: true,
  input: questionSchema,
  output: turnSchema,
  handle: (services, caller, input, live) => chat(new Run(services, caller, 'chat', live), input),
});

const learnFacts = operation({
  name: 'memory.learn',
  summary: 'Turns a conversation into facts, in one gated commit that cites its messages.',
  role: 'agent',
  input: learnInputSchema,
  output: learnedSchema,
  handle: (services, caller, input, live) => learn(new Run(services, caller, 'learn', live), input),
});

type Options<Schema extends z.ZodType, Given extends string> = Omit<z.input<Schema>, Given> & Live;

export interface RunnerApi {
  ask(prompt: string, options?: Options<typeof questionSchema, 'prompt'>): Promise<Answer>;
  /** Without a `sessionId` it starts a session. */
  chat(prompt: string, options?: Options<typeof questionSchema, 'prompt'>): Promise<Turn>;
}

export interface LearningApi {
  /** Reads the messages that no earlier call has read. Check `status`: the commit is an agent's. */
  learn(sessionId: string, options?: Options<typeof learnInputSchema, 'sessionId'>): Promise<Learned>;
}

export const runnerApi = (run: RunOperation<WorkflowServices>): RunnerApi => ({
  ask: (prompt, options) => run(askOnce, ...liveAnd({ ...options, prompt })),
  chat: (prompt, options) => run(chatTurn, ...liveAnd({ ...options, prompt })),
});

export const learningApi = (run: RunOperation<WorkflowServices>): LearningApi => ({
  learn: (sessionId, options) => run(learnFacts, ...liveAnd({ ...options, sessionId })),
});
