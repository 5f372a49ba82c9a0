import { createRequire } from 'node:module';
import { join } from 'node:path';
import { DocketError, messageOf } from './errors.ts';
import type { Folders } from './folders.ts';
import { firstLine } from './text.ts';

/** The optional packages that semantic retrieval needs. */
export type Peer = 'onnxruntime-node' | 'sqlite-vec';

/** Returns the folder in which `docket semantic on` installs the packages that are not installed beside Docket. */
export const peersFolder = ({ cache }: Folders): string => join(cache, 'runtime');

/** Throws if the package publishes no binary for this machine, since installing it cannot help then. */
export function assertPeerHasBinary(name: Peer): void {
  if (name !== 'onnxruntime-node' || process.platform !== 'darwin' || process.arch !== 'x64') return;
  throw new DocketError('model_error', 'Local models need onnxruntime-node, which has no binary for Intel Macs', {
    hint: 'Set retrieval.endpoint to an embeddings server such as Ollama, and retrieval.reranker to false. On Apple silicon, use an arm64 build of Node.',
  });
}

/** Returns the path of a package's entry point, or undefined if it is not installed. */
export function findPeer(name: Peer, folders: Folders): string | undefined {
  for (const from of [import.meta.url, join(peersFolder(folders), 'package.json')]) {
    try {
      return createRequire(from).resolve(name);
    } catch {
      // The package may be in the next folder.
    }
  }
  return undefined;
}

export function loadPeer<Exports>(name: Peer, folders: Folders): Exports {
  const path = findPeer(name, folders);
  if (!path) {
    assertPeerHasBinary(name);
    throw new DocketError('model_error', `Semantic retrieval needs the package ${name}, which is not installed`, {
      hint: `Run \`docket semantic on\`, or add it to your project: npm install --ignore-scripts ${name}`,
    });
  }
  try {
    return createRequire(import.meta.url)(path);
  } catch (cause) {
    assertPeerHasBinary(name);
    throw new DocketError('model_error', `The package ${name} does not load: ${firstLine(messageOf(cause), 200)}`, {
      hint: 'Install it again on this machine, or run `docket semantic off`.',
      cause,
    });
  }
}
