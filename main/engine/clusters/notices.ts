import type { Notice } from '../../../shared/contract/session';

/** Standing problems. Each is announced when it comes or changes. */
export class Notices {
  private readonly messages = new Map<string, string>();

  constructor(private readonly announce: (notice: Notice) => void) {}

  /** Null clears it. */
  readonly notify = (key: string, message: string | null): void => {
    if (message === null) this.messages.delete(key);
    else if (this.messages.get(key) !== message) {
      this.messages.set(key, message);
      this.announce({ key, message });
    }
  };

  list(): Notice[] {
    return [...this.messages].map(([key, message]) => ({ key, message }));
  }

  clear(): void {
    this.messages.clear();
  }
}
