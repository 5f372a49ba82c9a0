// This file is preloaded into a measured process, and writes its peak memory to PEAK_MEMORY_FILE on exit.
import { readFileSync, writeFileSync } from 'node:fs';

function peakKilobytes() {
  // Linux starts a child's maxRSS at the size of its parent, which would measure the benchmark itself.
  if (process.platform === 'linux') return /^VmHWM:\s*(\d+)/m.exec(readFileSync('/proc/self/status', 'utf8'))[1];
  return String(process.resourceUsage().maxRSS);
}

process.on('exit', () => writeFileSync(process.env.PEAK_MEMORY_FILE, peakKilobytes()));
