import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  assertPeerHasBinary,
  DocketError,
  type Folders,
  makePrivateFolder,
  type Peer,
  peersFolder,
} from '../base/index.ts';

/**
 * Installs optional dependencies with the user's own npm and registry. Install scripts are disabled, because
 * onnxruntime's would download CUDA files.
 */
export function installPeers(folders: Folders, ranges: Partial<Record<Peer, string>>): void {
  for (const name of Object.keys(ranges) as Peer[]) assertPeerHasBinary(name);
  const folder = peersFolder(folders);
  makePrivateFolder(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: ranges }, null, 2));
  const args = ['install', '--prefix=.', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  const { status, error, stderr } = spawnSync('npm', args, {
    cwd: folder,
    encoding: 'utf8',
    shell: process.platform === 'win32',
  });
  if (status === 0) return;
  const names = Object.keys(ranges).join(' ');
  const why = error?.message ?? stderr.trim().split('\n').slice(0, 3).join(' ');
  throw new DocketError('model_error', `npm could not install ${names}: ${why}`, {
    hint: `Install them beside Docket: npm install --ignore-scripts ${names}`,
  });
}
