// The entry point of the server's worker threads. Each thread opens its own connection to the store.
import { parentPort, workerData } from 'node:worker_threads';
import { toDocketError } from '../../../base/index.ts';
import { reopenCore } from '../../../core.ts';
import { type FromThread, Service, type ToThread } from './service.ts';

const send = (message: FromThread, transfer: ArrayBuffer[] = []) => parentPort?.postMessage(message, transfer);

let opening: Promise<Service> | undefined;

/** Opens the store once. If that fails, the waiting calls fail and the next call tries again. */
function open(): Promise<Service> {
  opening ??= reopenCore(workerData).then(
    (core) => new Service(core, (log) => send({ log })),
    (error) => {
      opening = undefined;
      throw error;
    },
  );
  return opening;
}

parentPort?.on('message', async ({ id, method, args }: ToThread) => {
  try {
    const service = await open();
    const result = await Reflect.apply(service[method], service, args);
    send({ id, result }, result?.bytes ? [result.bytes.buffer] : []);
  } catch (error) {
    const { code, message } = toDocketError(error);
    send({ id, code, message });
  }
  if (method === 'close') parentPort?.close();
});
