import { questionsAbout, type ListedName } from '../../config/policy/listed-names';
import type { Policy } from '../../config/policy/policy';
import type { NodeModel } from '../../node/model/node-model';

const BATCH = 200;
/** A directory that is down answers as if a name were not there, and an account may be made later. */
const MISSING_EVERY_MS = 300_000;

/** The collector splits a request at spaces and expands patterns, so only plain bytes go as they are. */
function escaped(question: ListedName): string {
  const colon = question.indexOf(':') + 1;
  const bytes = Buffer.from(question.slice(colon, colon + 256)).toString('latin1');
  const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(4, '0')}`;
  return question.slice(0, colon) + bytes.replaceAll(/\W/g, octal);
}

/** Asks a node which of the users, groups and programs in the policy it has. */
export class ListedNamesLookup {
  private policy: Policy | null = null;
  private startedAt = -Infinity;
  private isRunning = false;

  constructor(
    private readonly model: Pick<NodeModel, 'listedNames' | 'receivedAt'> & { table: { revision: number } },
    private readonly ask: (keys: string[], apply: (lines: string[]) => void) => void,
  ) {}

  start(policy: Policy): void {
    const { receivedAt } = this.model;
    if (this.isRunning || (policy === this.policy && receivedAt < this.startedAt + MISSING_EVERY_MS)) return;
    [this.policy, this.startedAt] = [policy, receivedAt];
    this.askNext(policy, new Set());
  }

  private askNext(policy: Policy, asked: Set<ListedName>): void {
    const { model } = this;
    const batch = [...questionsAbout(policy, model.listedNames)]
      .filter((question) => !asked.has(question) && !model.listedNames.get(question))
      .slice(0, BATCH);
    this.isRunning = batch.length > 0;
    if (!this.isRunning) return;
    this.ask(batch.map(escaped), (lines) => {
      // A new map, since what was worked out from the old one is kept under it.
      const answers = new Map(model.listedNames);
      for (const question of batch) {
        asked.add(question);
        answers.set(question, null);
      }
      for (const line of lines) {
        const [, index, id, name] = /^(\d+) (\d+) (.+)$/s.exec(line) ?? [];
        const question = batch[Number(index)];
        if (question && name !== undefined) answers.set(question, { id: Number(id), name });
      }
      model.listedNames = answers;
      model.table.revision++;
      this.askNext(policy, asked);
    });
  }
}
