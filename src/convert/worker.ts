// This file is the entry point of the converters' thread. Each library is loaded when a file first needs it.
import { type MessagePort, parentPort } from 'node:worker_threads';
import type { ConversionFailure, ConvertedDocument } from './conversion.ts';

export type ConversionJob = { format: 'pdf' | 'docx'; bytes: Uint8Array } | { format: 'html'; text: string };

/** The thread's reply. `failure` is a fault of the installation, such as a missing library, and not of the file. */
export type WorkerReply = ConvertedDocument | ConversionFailure | { failure: string };

export interface WorkerRequest {
  job: ConversionJob;
  port: MessagePort;
  /** Set to 1 once the reply has been posted, which wakes a blocked caller. */
  done: Int32Array;
}

async function run(job: ConversionJob): Promise<WorkerReply> {
  if (job.format === 'html') {
    const { htmlToMarkdown } = await import('./html.ts');
    try {
      return { pages: [htmlToMarkdown(job.text)], notes: [] };
    } catch {
      return { problem: 'damaged', detail: 'it is damaged, or its elements are nested too deeply' };
    }
  }
  const bytes = Buffer.from(job.bytes.buffer, job.bytes.byteOffset, job.bytes.length);
  return job.format === 'pdf'
    ? (await import('./pdf.ts')).convertPdf(bytes)
    : (await import('./docx.ts')).convertDocx(bytes);
}

parentPort?.on('message', async ({ job, port, done }: WorkerRequest) => {
  port.postMessage(await run(job).catch((error): WorkerReply => ({ failure: String(error) })));
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});

// Unhandled rejections are ignored. PDF.js leaves some after a damaged file, and they would end the thread before it
// replies.
process.on('unhandledRejection', () => {});
