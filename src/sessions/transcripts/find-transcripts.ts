import { homedir } from 'node:os';
import { DocketError } from '../../base/index.ts';
import { LOG_FORMATS } from './logs.ts';
import { type Transcript, transcriptsInFile } from './open-transcripts.ts';
import { findOpenCodeDatabases, readOpenCodeDatabase } from './opencode.ts';
import type { AgentName, Environment } from './transcript.ts';

export interface TranscriptSearch {
  /** The folders of the project, such as its work trees. */
  folders: readonly string[];
  /** Tells whether a session that ran in a folder belongs to the project. */
  isOwn(folder: string): boolean;
  agents: readonly AgentName[];
  env: Readonly<Record<string, string | undefined>>;
  /** Hears of a file that cannot be read, which stops no other. */
  onUnreadable(error: DocketError): void;
}

/** Finds the transcripts that the agents on this machine have kept of a project. */
export async function* findTranscripts(search: TranscriptSearch): AsyncGenerator<Transcript> {
  const { folders, isOwn, agents, onUnreadable } = search;
  const env: Environment = { ...search.env, HOME: search.env.HOME || homedir() };
  const openers = [
    ...LOG_FORMATS.filter(({ name }) => agents.includes(name)).flatMap((format) =>
      format.find(folders, env).map((path) => () => transcriptsInFile(path)),
    ),
    ...(agents.includes('opencode') ? findOpenCodeDatabases(env) : []).map(
      (path) => () => readOpenCodeDatabase(path, ({ directory }) => isOwn(directory)),
    ),
  ];
  for (const open of openers) {
    try {
      for (const transcript of await open()) {
        // A transcript that names no folder was found under the project's own name.
        if (transcript.origin && (transcript.folder === undefined || isOwn(transcript.folder))) yield transcript;
      }
    } catch (error) {
      if (!(error instanceof DocketError)) throw error;
      onUnreadable(error);
    }
  }
}
