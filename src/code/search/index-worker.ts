// The entry of the worker thread that shares a large indexing job with the main one.
import { parentPort, workerData } from 'node:worker_threads';
import { readSegments } from './read-segments.ts';

for (const segment of readSegments(workerData, 'back')) if (segment) parentPort?.postMessage(segment);
