import { InputError, messageOf } from '../../shared/errors';
import { type FollowedFile, followFile } from '../base/files/followed-file';
import { emptySite, loadSite, type Site } from '../config/site/site-file';
import { ClusterList } from './cluster-list';

/** The site file, as it was last read without a fault. */
export class FollowedSite {
  problem: string | null = null;
  private good: Site | null = null;
  private followed: FollowedFile | null = null;

  constructor(
    private readonly home: string,
    private readonly lifetime: 'once' | 'standing',
    private readonly onChange: (problem: string | null) => void,
  ) {}

  get files(): string[] {
    return emptySite(this.home).files;
  }

  get access(): Site['access'] {
    return (this.good ?? emptySite(this.home)).access;
  }

  clusters(): ClusterList {
    return new ClusterList(this.home, this.good ?? emptySite(this.home));
  }

  async follow(): Promise<void> {
    if (!this.followed) await this.read();
  }

  async read(): Promise<void> {
    const readAt = Date.now();
    try {
      this.good = await loadSite(this.home);
      this.problem = null;
    } catch (error) {
      this.noteProblem(messageOf(error));
    }
    if (this.lifetime === 'once') return;
    this.followed ??= followFile(emptySite(this.home), readAt, {
      load: () => loadSite(this.home),
      apply: (site) => (this.good = site),
      report: (problem) => {
        this.noteProblem(problem);
        this.onChange(this.problem);
      },
    });
  }

  requireGood(): void {
    if (!this.good) throw new InputError(this.problem ?? 'the site file has not been read');
  }

  async stop(): Promise<void> {
    const { followed } = this;
    this.followed = null;
    await followed?.stop();
  }

  private noteProblem(problem: string | null): void {
    this.problem = problem && this.good ? `The last good site file stays in use. ${problem}` : problem;
  }
}
