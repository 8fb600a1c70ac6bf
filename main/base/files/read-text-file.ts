import { constants, open as openDescriptor, createReadStream, fstat, close } from 'node:fs';
import { Socket } from 'node:net';
import { addAbortSignal, type Readable } from 'node:stream';
import { promisify } from 'node:util';
import { InputError, messageOf } from '../../../shared/errors';
import { formatBytes } from '../../../shared/format';

const PIPE_TIMEOUT_SECONDS = 30;

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  ENOTDIR: 'no such file',
  EACCES: 'permission denied',
  ENXIO: 'is a socket, not a file',
  ABORT_ERR: `is a pipe that did not end within ${PIPE_TIMEOUT_SECONDS} s`,
};

/** Why a file could not be read, in plain words where they are known. */
export function causeOf(error: unknown): string {
  return CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
}

/** Files and pipes, such as the shell's `<(command)`. A pipe is polled, so one with no writer blocks nothing. */
async function openStream(path: string): Promise<Readable> {
  const fd = await promisify(openDescriptor)(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const stats = await promisify(fstat)(fd);
  if (stats.isFile()) return createReadStream(path, { fd });
  if (stats.isFIFO()) {
    const pipe = new Socket({ fd, writable: false });
    return addAbortSignal(AbortSignal.timeout(PIPE_TIMEOUT_SECONDS * 1000), pipe);
  }
  await promisify(close)(fd);
  throw new Error(`is a ${stats.isDirectory() ? 'folder' : 'device'}, not a file`);
}

/** UTF-8 text without its BOM. Every failure is an `InputError` that names the file. */
export async function readTextFile(path: string, maxBytes: number): Promise<string> {
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of (await openStream(path)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`is larger than the limit of ${formatBytes(maxBytes)}`);
      if (chunk.includes(0)) throw new Error('is not UTF-8 text; save it as plain text in UTF-8');
      chunks.push(chunk);
    }
    return new TextDecoder().decode(Buffer.concat(chunks));
  } catch (error) {
    throw InputError.inFile(path, null, causeOf(error));
  }
}
