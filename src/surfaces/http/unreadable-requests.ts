import { maxHeaderSize, type Server, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { DocketError, formatNumber, newId, SECOND } from '../../base/index.ts';
import { type Problem, problemOf } from './problems.ts';

/**
 * The delay before the socket is closed. Closing while the client is still sending would reset the connection before it
 * reads the response.
 */
const CLOSE_DELAY = SECOND;

/**
 * Sends a problem document for malformed, oversized and timed-out requests. Node rejects them before any handler runs,
 * and would send no body.
 */
export function answerUnreadableRequests(server: Server, onRefusal?: (problem: Problem) => void): void {
  const latest = new WeakMap<Duplex, ServerResponse>();
  server.on('request', (request, response) => latest.set(request.socket, response));
  server.on('clientError', ({ code }: NodeJS.ErrnoException, socket) => {
    if (socket.writableEnded) return;
    const [error, response] = [errorFor(code), latest.get(socket)];
    const isMidResponse = response?.headersSent && !response.writableFinished;
    if (!error || !socket.writable || isMidResponse) return void socket.destroy();

    const problem = problemOf(error, newId());
    const body = JSON.stringify(problem);
    const head = [
      `HTTP/1.1 ${problem.status} ${problem.title}`,
      'content-type: application/problem+json',
      `content-length: ${Buffer.byteLength(body)}`,
      `x-request-id: ${problem.requestId}`,
      'connection: close',
    ];
    socket.end(`${head.join('\r\n')}\r\n\r\n${body}`);
    setTimeout(() => socket.destroy(), CLOSE_DELAY).unref();
    onRefusal?.(problem);
  });
}

/** Returns the error to send for a parser error code, or undefined if the client has disconnected. */
function errorFor(code = ''): DocketError | undefined {
  if (code === 'HPE_HEADER_OVERFLOW') {
    const message = `The address and headers are larger than ${formatNumber(maxHeaderSize)} bytes`;
    return new DocketError('limit_exceeded', message, { details: { httpStatus: 431 } });
  }
  if (code === 'ERR_HTTP_REQUEST_TIMEOUT') return new DocketError('cancelled', 'The request took too long to arrive');
  const isMalformed = code.startsWith('HPE_') && code !== 'HPE_INVALID_EOF_STATE';
  return isMalformed ? new DocketError('invalid_input', 'The request is not valid HTTP') : undefined;
}
