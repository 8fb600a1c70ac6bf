import { InputError } from '../../../shared/errors';

export interface Place {
  /** Null for text that was typed. */
  file: string | null;
  line: number | null;
}

class PlacedError extends InputError {}

export function errorAt({ file, line }: Place, cause: string): InputError {
  return new PlacedError(file === null ? cause : InputError.inFile(file, line, cause).message);
}

/** Gives this place to any `InputError` of the work that has none yet. */
export function at<Result>(place: Place, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError && !(error instanceof PlacedError)
      ? errorAt(place, error.message)
      : error;
  }
}
