import { randomUUID } from 'node:crypto';
import type { Ask, Prompt } from '../../shared/prompt';

/** Questions that wait for a window to answer. Answers pass straight through and are never kept. */
export class Prompts {
  private readonly waiting = new Map<string, { prompt: Prompt; resolve(values: string[] | null): void }>();

  readonly ask: Ask = (question) =>
    new Promise((resolve) => {
      const id = randomUUID();
      this.waiting.set(id, { prompt: { ...question, id }, resolve });
    });

  list(): Prompt[] {
    return [...this.waiting.values()].map(({ prompt }) => prompt);
  }

  answer(id: string, values: string[] | null): void {
    this.waiting.get(id)?.resolve(values);
    this.waiting.delete(id);
  }

  declineAll(): void {
    for (const id of this.waiting.keys()) this.answer(id, null);
  }
}
