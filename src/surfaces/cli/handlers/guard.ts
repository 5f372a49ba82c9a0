import { randomBytes } from 'node:crypto';
import { DocketError, firstLine, shortId, splitLines } from '../../../base/index.ts';
import type { Approval, Grant, Level, Pattern } from '../../../index.ts';
import { askPassphrase, confirmAction, describeRequest } from '../approving.ts';
import { withClient } from '../client.ts';
import { hasTerminal } from '../confirm.ts';
import { readStdin } from '../input.ts';
import { type GlobalOptions, type PageOptions, print, printPage, printStatus, table, toSeconds } from '../output.ts';

interface ListOptions extends PageOptions {
  all?: boolean;
}

interface GrantOptions extends GlobalOptions {
  level?: 'confirm' | 'confirm_sensitive' | 'verify';
  seconds?: number;
  uses?: number;
  secret?: boolean;
}

/** The exit code for each level. Other commands use the same codes for a refusal (3) and a pending approval (4). */
const EXIT_CODES: Record<Level, number> = { allow: 0, log: 0, confirm: 4, confirm_sensitive: 4, verify: 4, block: 3 };

export async function assess(
  options: GlobalOptions & { project?: string; exitCode?: boolean },
  command: string,
): Promise<void> {
  const assessment = await withClient(options, ({ guard }) =>
    guard.assess({ kind: 'shell', command }, { project: options.project ?? '.' }),
  );
  print(options, assessment, ({ level, score, tags, reasons }) => [
    [`${level} (${score} of 10)`, ...tags].join(' · '),
    ...reasons,
  ]);
  if (options.exitCode) process.exitCode = EXIT_CODES[assessment.level];
}

export async function listApprovals(options: ListOptions): Promise<void> {
  const { all, limit, cursor } = options;
  const page = await withClient(options, ({ guard }) =>
    guard.approvals({ status: all ? undefined : 'pending', limit, cursor }),
  );
  printPage(
    options,
    page,
    ['APPROVAL', 'STATUS', 'LEVEL', 'ACTOR', 'EXPIRES', 'ACTION'],
    ({ id, status, level, actor, expiresAt, action }) => [
      shortId(id),
      status,
      level,
      actor,
      toSeconds(expiresAt),
      firstLine(action, 80),
    ],
  );
}

export async function showApproval(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ guard }) => guard.approval(id)), (approval) => [
    `approval ${approval.id} · ${approval.status} · asked by ${approval.actor}`,
    ...describeRequest(approval),
  ]);
}

export async function approve(options: GlobalOptions & { yes?: boolean }, id: string): Promise<void> {
  const decided = await withClient(options, async ({ guard }) => {
    const approval = await guard.approval(id);
    const answer =
      approval.status !== 'pending' || (await confirmAction(approval, { asks: hasTerminal() && !options.yes }));
    return answer ? guard.approve(approval.id, answer === true ? {} : answer) : approval;
  });
  reportDecided(options, decided);
  if (decided.status === 'pending') process.exitCode = 4;
}

export async function deny(options: GlobalOptions, id: string): Promise<void> {
  reportDecided(options, await withClient(options, async ({ guard }) => guard.deny((await guard.approval(id)).id)));
}

function reportDecided(options: GlobalOptions, approval: Approval): void {
  const { id, status, runId } = approval;
  print(options, approval, () => [`Approval ${shortId(id)} is ${status}.`]);
  if (status === 'approved' && runId) printStatus(`Continue with: docket resume ${shortId(runId)}`);
}

const grantRow = ({ id, status, scope, level, usesLeft, expiresAt }: Grant): string[] => [
  shortId(id),
  status,
  scope,
  level,
  String(usesLeft),
  toSeconds(expiresAt),
];
const GRANT_HEADINGS = ['GRANT', 'STATUS', 'SCOPE', 'LEVEL', 'USES LEFT', 'EXPIRES'];

export async function listGrants(options: ListOptions): Promise<void> {
  const { all, limit, cursor } = options;
  printPage(
    options,
    await withClient(options, ({ guard }) => guard.grants({ status: all ? undefined : 'active', limit, cursor })),
    GRANT_HEADINGS,
    grantRow,
  );
}

export async function addGrant(options: GrantOptions, scope: string): Promise<void> {
  const { level, seconds, uses } = options;
  const secret = options.secret ? randomBytes(24).toString('base64url') : undefined;
  const passphrase = level === 'verify' ? await askPassphrase() : undefined;
  const grant = await withClient(options, ({ guard }) =>
    guard.grant({ scope, level, seconds, uses, secret, passphrase }),
  );
  print(options, { ...grant, secret }, () => [
    ...table([GRANT_HEADINGS, grantRow(grant)]),
    ...(secret ? [`DOCKET_GRANT_SECRET=${secret}`] : []),
  ]);
}

export async function revokeGrant(options: GlobalOptions, id: string): Promise<void> {
  print(options, await withClient(options, ({ guard }) => guard.revokeGrant(id)), (grant) => table([grantRow(grant)]));
}

export async function setPassphrase(options: GlobalOptions): Promise<void> {
  const result = await withClient(options, async ({ guard }) => {
    const { isSet } = await guard.passphrase();
    if (!hasTerminal()) {
      const lines = splitLines(await readStdin());
      return guard.setPassphrase(lines.at(-1) ?? '', { current: isSet ? lines[0] : undefined });
    }
    const current = isSet ? await askPassphrase('The current passphrase:') : undefined;
    const passphrase = await askPassphrase('The new passphrase:');
    if (passphrase !== (await askPassphrase('Repeat the new passphrase:')))
      throw new DocketError('invalid_input', 'The passphrases differ, so nothing was changed');
    return guard.setPassphrase(passphrase, { current });
  });
  print(options, result, () => ['The passphrase is set.']);
}

export async function patterns(options: PageOptions & { kind?: Pattern['kind'] }): Promise<void> {
  const { kind, limit, cursor } = options;
  const page = await withClient(options, ({ guard }) => guard.patterns({ kind, limit, cursor }));
  printPage(
    options,
    page,
    ['AT', 'PATTERN', 'RUN', 'ACTION', 'DETAILS'],
    ({ createdAt, kind, runId, action, details }) => [
      toSeconds(createdAt),
      kind,
      shortId(runId ?? ''),
      firstLine(action, 60),
      Object.entries(details)
        .map(([name, value]) => `${name} ${name.endsWith('Id') ? shortId(String(value)) : value}`)
        .join(', '),
    ],
  );
}
