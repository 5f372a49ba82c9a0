import { homedir } from 'node:os';
import { DocketError } from '../../base/index.ts';
import { LOG_FORMATS } from './logs.ts';
import { type Transcript, transcriptsInFile } from './open-transcripts.ts';
import { findOpenCodeDatabases, readOpenCodeDatabase } from './opencode.ts';
import type { AgentName, TranscriptEnvironment } from './transcript.ts';

export interface TranscriptSearch {
  /** The folders of the project, such as its work trees. */
  folders: readonly string[];
  /** Checks whether a session that ran in this folder belongs to the project. */
  isOwn(folder: string): boolean;
  agents: readonly AgentName[];
  env: Readonly<Record<string, string | undefined>>;
  /** Called for each file that cannot be read. The search continues with the other files. */
  onUnreadable(error: DocketError): void;
}

/** Finds the transcripts of a project that the coding agents on this machine have stored. */
export async function* findTranscripts(search: TranscriptSearch): AsyncGenerator<Transcript> {
  const { folders, isOwn, agents, onUnreadable } = search;
  const env: TranscriptEnvironment = { ...search.env, HOME: search.env.HOME || homedir() };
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
        // A transcript that records no folder was found in a directory named after the project, so it belongs to it.
        if (transcript.origin && (transcript.folder === undefined || isOwn(transcript.folder))) yield transcript;
      }
    } catch (error) {
      if (!(error instanceof DocketError)) throw error;
      onUnreadable(error);
    }
  }
}
