import type { EnforcementStatus } from '../../../shared/contract/enforcement';
import { formatDuration, plural } from '../../../shared/format';
import type { EnforcementSettings } from '../../config/policy/enforcement-settings';
import type { Actions } from './actions';
import type { Stored } from './state';

const KEY = 'tripped';
const OPERATOR = 'policy';

/** Halts automatic action when many turn rogue at once, which is more often a broken scheduler than a crowd. */
export class Breaker {
  /** Monotonic times of the last turn. */
  private readonly turns = { nodes: new Map<string, number>(), users: new Map<string, number>() };
  private trip: EnforcementStatus['breaker'] = null;
  /** A trip holds even while it cannot be written down. */
  private unsaved = false;
  private wasOver = false;

  constructor(private readonly actions: Actions) {}

  /** Also true between a turn too many and the next `review`. */
  get halted(): boolean {
    return this.trip !== null || this.excess() !== null;
  }

  current(): EnforcementStatus['breaker'] {
    return this.unsaved ? this.trip : (this.stored()[0]?.value ?? null);
  }

  noteTurn(host: string, user: string): void {
    const now = this.actions.context.clock.monotonic();
    this.turns.nodes.set(host, now);
    this.turns.users.set(user, now);
  }

  /** For the enforcer, before it acts. */
  review(mode: EnforcementSettings['mode']): void {
    const { actions } = this;
    const stored = this.current();
    if (this.trip && !stored) this.acceptTurns();
    this.trip = stored;
    const cause = mode === 'off' ? null : this.excess();
    const isNew = cause !== null && !this.wasOver;
    this.wasOver = cause !== null;
    if (cause !== null && mode === 'enforce' && !this.trip) {
      this.trip = { at: actions.context.clock.now(), cause };
      this.unsaved = true;
      actions.announce({ event: 'breaker', message: `Automatic action is halted: ${cause}`, halted: true });
    } else if (isNew && mode === 'shadow') {
      actions.announce({
        event: 'breaker',
        message: `Automatic action would be halted: ${cause}`,
        halted: false,
      });
      actions.record(OPERATOR, 'shadow', 'halt', [{ detail: cause }]);
    }
    const advice = 'Check the scheduler, then reset the circuit breaker';
    actions.context.notify(
      'breaker',
      this.trip && `Automatic action is halted: ${this.trip.cause}. ${advice}`,
    );
    if (this.trip && this.unsaved) {
      actions.state.put('breaker', [[KEY, this.trip]]);
      this.unsaved = false;
      actions.record(OPERATOR, 'enforcement', 'halt', [{ detail: this.trip.cause }]);
    }
  }

  /** From any console. It accepts the rogues that tripped it as real. */
  reset(operator: string): void {
    const trip = this.current();
    if (!trip) return;
    this.actions.record(operator, 'enforcement', 'reset-breaker', [{ detail: trip.cause }]);
    this.actions.state.take('breaker', this.stored());
    this.unsaved = false;
    this.actions.announce({
      event: 'breaker',
      message: `${operator} reset the circuit breaker`,
      halted: false,
    });
  }

  /** Also that of the same machines under another spelling. */
  private stored(): Stored<'breaker'>[] {
    const { machines, fleet } = this.actions.context;
    return this.actions.state
      .everywhere('breaker')
      .filter(({ cluster }) => machines.isPartOf(cluster, fleet));
  }

  private acceptTurns(): void {
    this.turns.nodes.clear();
    this.turns.users.clear();
  }

  /** Why it would trip now, if it would. */
  excess(): string | null {
    const { fleet, clock } = this.actions.context;
    const limits = fleet.policy.enforcement.breaker;
    const oldest = clock.monotonic() - limits.within;
    for (const [kind, noun] of [
      ['nodes', 'node'],
      ['users', 'user'],
    ] as const) {
      const turns = this.turns[kind];
      for (const [name, at] of turns) if (at < oldest) turns.delete(name);
      if (turns.size > limits[kind]) {
        const within = formatDuration(limits.within / 1000);
        return `${plural(turns.size, noun)} turned rogue within ${within}, and the limit is ${limits[kind]}`;
      }
    }
    return null;
  }
}
