import * as z from 'zod';
import { nameSchema, operationFactory } from '../../base/index.ts';
import { servedPackets } from '../../context/index.ts';
import { decisionSchema } from '../../guard/index.ts';
import type { WorkflowServices } from '../services.ts';
import { workflow } from '../workflow.ts';
import { availableTools, callTool, toolNamed, toolResultSchema } from './calling.ts';
import { offerOf } from './tool.ts';

export const listTools = operationFactory<WorkflowServices>()({
  name: 'tools.list',
  summary: 'Lists the tools, with the schemas of their input.',
  role: 'agent',
  readOnly: true,
  input: z.strictObject({}),
  output: z.array(
    z.object({ name: z.string(), description: z.string(), inputSchema: z.record(z.string(), z.unknown()) }),
  ),
  handle: async (services) => availableTools(services).map(offerOf),
});

export const callDirectly = workflow({
  name: 'tools.call',
  kind: 'tools',
  summary: 'Calls a tool, if the guard allows it.',
  acts: true,
  input: z.strictObject({
    name: nameSchema,
    input: z.unknown().default({}),
    project: z.string().min(1, 'must not be empty').optional(),
  }),
  output: toolResultSchema.extend({ decision: decisionSchema.optional() }),
  describe: ({ name, input }) => ({ prompt: `${name} ${JSON.stringify(input)}`, mode: name }),
  async perform(run, { name, input }) {
    const { services, requester, record } = run;
    const trust =
      requester.role === 'agent'
        ? await services.ledger.read(requester.profile, (view) => servedPackets(view, requester).packetTrust())
        : undefined;
    const result = await callTool(run, toolNamed(name, availableTools(services)), input, { trust });
    record.outputs.final = result.output;
    if (!result.ok) record.status = 'failed';
    return { ...result, decision: record.decisions.at(-1) };
  },
});
