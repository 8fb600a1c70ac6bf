/** Bad usage or a bad file: the user can fix it, and the command line exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';

  static inFile(file: string, line: number | null, cause: string): InputError {
    return new InputError(`${file}${line === null ? '' : `:${line}`}: ${cause}`);
  }
}

/** The caller's role does not allow it. */
export class ForbiddenError extends Error {
  override readonly name = 'ForbiddenError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
