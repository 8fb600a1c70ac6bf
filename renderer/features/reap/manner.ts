import { DEFAULT_GRACE_SECONDS, type ReapAction, type SIGNALS } from '../../../shared/contract/reap';

/** Each way of acting on processes: its name, the verb on its button, and what it does. */
export const MANNERS = {
  strict: {
    title: 'Reap now',
    verb: 'Reap',
    effect: 'Sends TERM now, and KILL to what is left after the grace period.',
  },
  graceful: {
    title: 'Warn, then reap',
    verb: 'Warn the owners of',
    effect: 'Tells the owners now. What has ended or gained an allocation by the deadline is spared.',
  },
  kill: {
    title: 'Kill at once',
    verb: 'Kill',
    effect: 'Sends KILL at once. Nothing gets the chance to save its work.',
  },
  pause: {
    title: 'Pause',
    verb: 'Pause',
    effect: 'Sends STOP. The processes keep their memory until they are resumed.',
  },
  resume: { title: 'Resume', verb: 'Resume', effect: 'Sends CONT.' },
  renice: {
    title: 'Renice',
    verb: 'Renice',
    effect: 'Sets the priority: 19 is the lowest, -20 the highest.',
  },
  signal: {
    title: 'Send a signal',
    verb: 'Signal',
    effect: 'Sends one signal to these processes, and not to their descendants.',
  },
};
export type Manner = keyof typeof MANNERS;

/** Figures are as typed; the form checks their range. */
export interface MannerSettings {
  manner: Manner;
  graceSeconds: string;
  warnMinutes: string;
  nice: string;
  signal: (typeof SIGNALS)[number];
}

export function defaultSettings(manner: Manner): MannerSettings {
  return {
    manner,
    graceSeconds: String(DEFAULT_GRACE_SECONDS),
    warnMinutes: '10',
    nice: '19',
    signal: 'HUP',
  };
}

export function requestOf({ manner, graceSeconds, warnMinutes, nice, signal }: MannerSettings): {
  action: ReapAction;
  warnSeconds?: number;
} {
  switch (manner) {
    case 'strict':
      return { action: { kind: 'terminate', graceSeconds: Number(graceSeconds) } };
    case 'graceful':
      return {
        action: { kind: 'terminate', graceSeconds: DEFAULT_GRACE_SECONDS },
        warnSeconds: 60 * Number(warnMinutes),
      };
    case 'renice':
      return { action: { kind: 'renice', nice: Number(nice) } };
    case 'signal':
      return { action: { kind: 'signal', signal } };
    default:
      return { action: { kind: manner } };
  }
}
