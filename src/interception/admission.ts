import { DocketError, plural } from '../base/index.ts';
import type { ProjectFiles } from '../code/index.ts';
import type { Destination, Receipt } from '../context/index.ts';
import type { InterceptionSettings } from './policy.ts';
import type { ProviderRoute } from './protocols/protocol.ts';
import type { ReadRequest } from './request/types.ts';

type Rule = NonNullable<Receipt['unenforced']>[number];

/** The rules that cannot be applied to one request, and why. */
export interface UnenforcedRules {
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

export function unenforcedRulesOf(
  { kind }: ProviderRoute,
  { unreviewableSetting }: ReadRequest,
  { maxTokens }: InterceptionSettings,
): UnenforcedRules | undefined {
  if (kind === 'unknown') {
    const rules: Rule[] = ['withholding', 'binary', 'guard', 'restoring'];
    return {
      rules: maxTokens === undefined ? rules : [...rules, 'maxTokens'],
      cause: 'Docket does not know this route',
    };
  }
  const cause = `Docket cannot review the reply to a request with ${unreviewableSetting}`;
  return unreviewableSetting === undefined ? undefined : { rules: ['guard', 'restoring'], cause };
}

const describeUnenforced = ({ rules, cause }: UnenforcedRules): string =>
  `${cause}. Secrets were masked, but these rules could not be applied: ${rules.map((rule) => RULE_NAMES[rule]).join('; ')}.`;

/** Returns the notes for a request's receipt, which explain where policy was not fully applied. */
export const receiptNotesOf = (
  { observe, metadataOnly }: InterceptionSettings,
  unenforced: UnenforcedRules | undefined,
): string[] =>
  [
    observe && 'Observe mode: the request went out as it came. What is masked or withheld here was not so there.',
    metadataOnly && 'Only metadata is kept. The tokens are those of the text that went out.',
    unenforced && describeUnenforced(unenforced),
  ].filter((note) => typeof note === 'string');

/** A summary of what policy did to a request, for the surface's log. It contains none of the request's content. */
export interface AdmissionReport {
  masked?: string[];
  withheld?: number;
  wouldMask?: string[];
  wouldWithhold?: boolean;
  unenforced?: string[];
}

export function reportOf(
  read: ReadRequest,
  observe: boolean,
  unenforced: UnenforcedRules | undefined,
): AdmissionReport {
  const kinds = [...new Set(read.secrets.map(({ kind }) => kind))];
  const withheld = read.withheld.length;
  const applied = observe
    ? { wouldMask: kinds, wouldWithhold: withheld > 0 }
    : { ...(kinds.length > 0 && { masked: kinds }), ...(withheld > 0 && { withheld }) };
  return { ...applied, ...(unenforced && { unenforced: unenforced.rules }) };
}

/** Refuses a request that breaks a rule, or on which a setting that the user turned on cannot be enforced. */
export function assertAllowed(
  { binaries }: ReadRequest,
  unenforced: UnenforcedRules | undefined,
  settings: InterceptionSettings,
): void {
  const { binary, stopBlocked, strict } = settings;
  if (binaries > 0 && binary === 'refuse') {
    const parts = plural(binaries, 'image or other binary part', 'images or other binary parts');
    throw new DocketError('forbidden', `The request has ${parts}, which config refuses`);
  }
  const brokenSettings = [
    unenforced?.rules.includes('guard') && stopBlocked && 'stopBlocked',
    unenforced?.rules.includes('binary') && binary === 'refuse' && 'binary: refuse',
    unenforced && strict && 'strict',
  ].filter(Boolean);
  if (unenforced && brokenSettings.length > 0) {
    throw new DocketError(
      'forbidden',
      `${unenforced.cause}, so it cannot enforce the setting ${brokenSettings.join(' or ')}`,
      {
        hint: 'Use a request that Docket can review, or change that setting under gateway in config.yaml.',
      },
    );
  }
}

/** Refuses a remote destination if the project's docket.yaml keeps its code on this machine. */
export function assertRemoteAllowed(files: ProjectFiles | undefined, { remote, modelId, host }: Destination): void {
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
