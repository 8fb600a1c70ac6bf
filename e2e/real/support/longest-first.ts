import { BaseSequencer, type TestSpecification } from 'vitest/node';

const LONGEST_FIRST = ['/e2e/real/vm/', '/e2e/real/yarn/', '/e2e/real/gridengine/'];

function rank({ moduleId }: TestSpecification): number {
  const index = LONGEST_FIRST.findIndex((folder) => moduleId.includes(folder));
  return index === -1 ? LONGEST_FIRST.length : index;
}

/** On a new machine vitest knows no durations, and a long file that starts last would run alone. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
