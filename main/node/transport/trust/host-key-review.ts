import type { Ask, UnknownHostKey } from '../../../../shared/prompt';

/** How long a batch waits for another key: when no handshake is under way, and when some may be silent hosts. */
const QUIET_MS = 300;
const PATIENCE_MS = 3000;

/** Ends an attempt, so that no server waits while the admin reads fingerprints. */
export class UnknownKeyError extends Error {
  /** It is the key of a bastion that a proxy command logs in to. */
  isOfProxy = false;

  constructor(readonly key: UnknownHostKey) {
    super('host key unknown');
  }
}

function idOf({ host, fingerprint }: UnknownHostKey): string {
  return `${host} ${fingerprint}`;
}

/** Gathers unknown host keys, and asks about them all at once. */
export class HostKeyReview {
  private readonly trusted = new Set<string>();
  private readonly decisions = new Map<string, Promise<boolean>>();
  private batch: { key: UnknownHostKey; decide: (trusted: boolean) => void }[] = [];
  private timer: NodeJS.Timeout | undefined;
  private lastKeyAt = 0;
  private asking = false;
  private handshakes = 0;

  constructor(private readonly ask: Ask) {}

  trusts(key: UnknownHostKey): boolean {
    return this.trusted.has(idOf(key));
  }

  /** Keeps the batch open for the key that this attempt may bring. */
  async awaiting<Result>(attempt: Promise<Result>): Promise<Result> {
    this.handshakes++;
    try {
      return await attempt;
    } finally {
      this.handshakes--;
    }
  }

  decide(key: UnknownHostKey): Promise<boolean> {
    const decision =
      this.decisions.get(idOf(key)) ??
      new Promise<boolean>((decide) => {
        this.batch.push({ key, decide });
        this.lastKeyAt = performance.now();
        this.schedule();
      });
    this.decisions.set(idOf(key), decision);
    return decision;
  }

  forgetDeclined(): void {
    this.decisions.clear();
  }

  close(): void {
    clearTimeout(this.timer);
    for (const { decide } of this.batch.splice(0)) decide(false);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (this.asking || this.batch.length === 0) return;
    this.timer = setTimeout(() => {
      if (this.handshakes > 0 && performance.now() - this.lastKeyAt < PATIENCE_MS) this.schedule();
      else void this.present();
    }, QUIET_MS);
  }

  private async present(): Promise<void> {
    const batch = this.batch.splice(0);
    const { compare } = new Intl.Collator('en', { numeric: true });
    const keys = batch.map(({ key }) => key).toSorted((a, b) => compare(a.host, b.host));
    this.asking = true;
    const fingerprints = new Set(await this.ask({ kind: 'host-keys', keys }).catch(() => null));
    this.asking = false;
    for (const { key, decide } of batch) {
      if (fingerprints.has(key.fingerprint)) this.trusted.add(idOf(key));
      decide(this.trusts(key));
    }
    this.schedule();
  }
}
