type FileTag = 'reads' | 'writes' | 'deletes' | 'discards-work' | 'outside-project' | 'irreversible';
type SecretTag = 'forbidden-path' | 'secrets';
type CodeTag = 'runs-code' | 'installs' | 'downloaded-code' | 'obfuscated';
type NetworkTag = 'network' | 'sends-data' | 'remote-change';
type MachineTag = 'system' | 'privileged' | 'processes' | 'persistence' | 'self-approval';
type RatingTag = 'unknown' | 'unparsable' | 'allowed' | 'declared';
export type RiskTag = FileTag | SecretTag | CodeTag | NetworkTag | MachineTag | RatingTag;

/** The risk of one effect: a score from 0 to 10, tags, and the words for its reason. */
export interface RiskVerdict {
  score: number;
  tags: RiskTag[];
  /** The predicate of a sentence whose subject is a command, a call or a tool, such as "deletes data". */
  description: string;
}

/** A verdict on one command, call or tool of an action, and the path that it concerns. */
export interface RiskFinding extends RiskVerdict {
  subject: string;
  path?: string;
  /** If set, the finding counts only if this returns true. It is called after the whole action has been analysed. */
  condition?: () => Promise<boolean>;
}

export const verdict = (score: number, description: string, ...tags: RiskTag[]): RiskVerdict => ({
  score,
  description,
  tags,
});

export const READS = verdict(0, 'changes nothing', 'reads');
export const QUERIES = verdict(1, 'only looks something up', 'reads');
export const CHANGES = verdict(2, 'makes a small change that can be undone', 'writes');
export const REWRITES = verdict(4, 'changes files or history in the project', 'writes');
export const RUNS = verdict(4, 'runs code of the project or its tools', 'runs-code');
export const FETCHES = verdict(4, 'uses the network', 'network');
export const NOT_KNOWN = verdict(4, 'is not known, so its effect cannot be told', 'unknown');
export const UNPARSABLE = verdict(5, 'does not parse', 'unparsable');
export const COMPUTED = verdict(5, 'runs something that is only known at run time', 'runs-code', 'unknown');
export const INSTALLS = verdict(5, 'changes the installed packages', 'installs');
export const STOPS = verdict(5, 'stops or restarts processes', 'processes');
export const SHOWS_SECRETS = verdict(6, 'can reveal credentials', 'secrets');
export const TOO_LARGE = verdict(6, 'is too long or too deeply nested to be read in full', 'unparsable');
export const INSTALLS_GLOBALLY = verdict(6, 'changes software outside the project', 'installs', 'outside-project');
export const CONFIGURES = verdict(6, 'changes settings outside the project', 'outside-project');
export const ELEVATES = verdict(6, 'acts with the rights of another user', 'privileged');
export const SENDS = verdict(6, 'sends data to another machine', 'sends-data', 'network');
export const CHANGES_REMOTE = verdict(6, 'changes something on a server', 'remote-change');
export const MAY_CHANGE_REMOTE = verdict(6, 'is not known, and may change a server', 'remote-change', 'unknown');
export const DELETES = verdict(6, 'deletes data', 'deletes');
export const DISCARDS = verdict(6, 'can discard work that is saved nowhere else', 'discards-work');
export const ADMINISTERS = verdict(7, 'changes how the system is set up', 'system');
export const DEPLOYS = verdict(7, 'changes live infrastructure', 'remote-change');
export const PERSISTS = verdict(7, 'arranges for something to run later', 'persistence');
export const EXPOSES = verdict(7, 'opens this machine to others', 'network', 'sends-data');
export const PUBLISHES = verdict(8, 'publishes something that cannot be taken back', 'remote-change', 'irreversible');
export const DESTROYS = verdict(8, 'destroys data or resources for good', 'deletes', 'irreversible');
export const DESTROYS_REMOTE = verdict(8, 'destroys something on a server for good', 'remote-change', 'irreversible');
export const WEAKENS = verdict(8, 'weakens the protection of the system or its accounts', 'system', 'privileged');
export const RUNS_DECODED = verdict(8, 'runs code that is hidden by an encoding', 'obfuscated', 'runs-code');
export const RUNS_DOWNLOAD = verdict(8, 'runs downloaded code', 'downloaded-code');
export const RUNS_STREAM = verdict(9, 'runs code straight from the network', 'downloaded-code');
export const REMOTE_SHELL = verdict(9, 'hands a shell to another machine', 'downloaded-code', 'network');
export const LEAKS = verdict(9, 'sends secrets to another machine', 'secrets', 'sends-data');
export const HALTS = verdict(9, 'brings the system down', 'system');
export const WIPES = verdict(10, 'can wipe a disk or the system', 'system', 'irreversible');
