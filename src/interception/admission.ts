import { DocketError, plural } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import type { Destination, Receipt } from '../context/index.ts';
import type { Settings } from './policy.ts';
import type { Route } from './protocols/protocol.ts';
import type { ReadRequest } from './request/read-request.ts';

type Rule = NonNullable<Receipt['unenforced']>[number];

/** The rules that cannot be applied to one request, and why. */
export interface Gap {
  rules: Rule[];
  cause: string;
}

const RULE_NAMES: Record<Rule, string> = {
  withholding: 'withholding forbidden and localOnly files',
  binary: 'finding binary parts',
  guard: "rating the reply's tool calls",
  restoring: 'restoring placeholders',
  maxTokens: 'the token budget',
};

export function gapOf({ kind }: Route, { hidesReply }: ReadRequest, { maxTokens }: Settings): Gap | undefined {
  if (kind === 'unknown') {
    const rules: Rule[] = ['withholding', 'binary', 'guard', 'restoring'];
    return {
      rules: maxTokens === undefined ? rules : [...rules, 'maxTokens'],
      cause: 'Docket does not know this route',
    };
  }
  const cause = `Docket cannot review the reply to a request with ${hidesReply}`;
  return hidesReply === undefined ? undefined : { rules: ['guard', 'restoring'], cause };
}

export const describeGap = ({ rules, cause }: Gap): string =>
  `${cause}. Secrets were masked, but these rules could not be applied: ${rules.map((rule) => RULE_NAMES[rule]).join('; ')}.`;

/** Refuses a request that breaks a rule, or on which a setting that the user turned on cannot be enforced. */
export function assertAllowed({ binaries }: ReadRequest, gap: Gap | undefined, settings: Settings): void {
  const { binary, stopBlocked, strict } = settings;
  if (binaries > 0 && binary === 'refuse') {
    const parts = plural(binaries, 'image or other binary part', 'images or other binary parts');
    throw new DocketError('forbidden', `The request has ${parts}, which config refuses`);
  }
  const unkept = [
    gap?.rules.includes('guard') && stopBlocked && 'stopBlocked',
    gap?.rules.includes('binary') && binary === 'refuse' && 'binary: refuse',
    gap && strict && 'strict',
  ].filter(Boolean);
  if (gap && unkept.length > 0) {
    throw new DocketError('forbidden', `${gap.cause}, so it cannot enforce the setting ${unkept.join(' or ')}`, {
      hint: 'Use a request that Docket can review, or change that setting under gateway in config.yaml.',
    });
  }
}

/** Refuses a remote destination if the project's docket.yaml keeps its code on this machine. */
export function assertMayLeave(files: ProjectFiles | undefined, { remote, modelId, host }: Destination): void {
  if (!remote || !files?.project.configs.some(({ config }) => config.privacy)) return;
  const model = modelId ? `the model ${modelId} at ${host}` : host;
  throw new DocketError(
    'remote_not_allowed',
    `This project's docket.yaml keeps its code on this machine, and ${model} is remote`,
  );
}

export const signedBodyMustChange = (): DocketError =>
  new DocketError('forbidden', "The request's signature covers its body, which Docket would have to change", {
    hint: 'Use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK) in place of signed AWS credentials.',
  });
