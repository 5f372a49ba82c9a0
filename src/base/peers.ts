import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DocketError, messageOf } from './errors.ts';
import type { Folders } from './folders.ts';
import { firstLine } from './text.ts';

/** The optional packages that semantic retrieval needs. */
export type Peer = 'onnxruntime-node' | 'sqlite-vec';

/** Where `docket semantic on` installs those that are not beside Docket. */
export const peersFolder = ({ cache }: Folders): string => join(cache, 'runtime');

export function findPeer(name: Peer, folders: Folders): string | undefined {
  for (const from of [import.meta.url, join(peersFolder(folders), 'package.json')]) {
    try {
      return createRequire(from).resolve(name);
    } catch {
      // It may be in the next place.
    }
  }
  return undefined;
}

export function loadPeer<Exports>(name: Peer, folders: Folders): Exports {
  const path = findPeer(name, folders);
  if (!path) {
    throw new DocketError('model_error', `Semantic retrieval needs the package ${name}, which is not installed`, {
      hint: `Run \`docket semantic on\`, or add it to your project: npm install --ignore-scripts ${name}`,
    });
  }
  try {
    return createRequire(import.meta.url)(path);
  } catch (cause) {
    throw new DocketError('model_error', `The package ${name} does not load: ${firstLine(messageOf(cause), 200)}`, {
      hint: 'Install it again on this machine, or run `docket semantic off`.',
      cause,
    });
  }
}
