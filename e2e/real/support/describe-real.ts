import { spawnSync } from 'node:child_process';
import { describe } from 'vitest';
import { whyNoLab } from '../../lab/availability';

interface Needs {
  lab?: boolean;
  /** Names on the PATH, or full paths. */
  programs?: string[];
  /** Why else this machine cannot run the suite, or null if it can. */
  whyNot?: () => string | null;
}

function whyMissing(programs: string[]): string | null {
  const missing = programs.filter((name) => spawnSync('sh', ['-c', 'command -v "$0"', name]).status !== 0);
  return missing.length === 0 ? null : `needs ${missing.join(', ')}; see docs/contributing.md`;
}

/** `describe` that is skipped, with the reason in its name, where something is missing. In CI a skip fails the run. */
export function describeReal(name: string, { lab, programs = [], whyNot }: Needs, body: () => void): void {
  const reason = (lab ? whyNoLab() : null) ?? whyMissing(programs) ?? whyNot?.() ?? null;
  describe.skipIf(reason !== null)(reason === null ? name : `${name} (${reason})`, body);
}
