import {
  CalendarCheck,
  CircleCheck,
  CircleDashed,
  CircleQuestionMark,
  Clock,
  type LucideIcon,
  OctagonAlert,
  Settings,
  ShieldCheck,
  Unplug,
} from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import type { NodeState } from '../../shared/node';
import type { Verdict } from '../../shared/verdict';
import './badge.css';
import type { Tone } from './tone';

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  /** Without its fill, for the ordinary state of a long column. */
  quiet?: boolean;
  title?: string;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, quiet, title, children }: BadgeProps): ReactElement {
  return (
    <span className="badge" data-tone={tone} data-quiet={quiet} title={title}>
      {Icon && <Icon />}
      <span className="truncate">{children}</span>
    </span>
  );
}

type Look = Omit<BadgeProps, 'children'>;

const VERDICT_LOOKS: Record<Verdict, Look> = {
  rogue: { tone: 'danger', icon: OctagonAlert },
  unknown: { tone: 'warning', icon: CircleQuestionMark },
  managed: { tone: 'ok', icon: CircleCheck, quiet: true },
  reserved: { tone: 'accent', icon: CalendarCheck, quiet: true },
  exempt: { icon: ShieldCheck, quiet: true },
  system: { icon: Settings, quiet: true },
};

export function VerdictBadge({ verdict, title }: { verdict: Verdict; title?: string }): ReactElement {
  return (
    <Badge {...VERDICT_LOOKS[verdict]} title={title}>
      {verdict}
    </Badge>
  );
}

const STATE_LOOKS: Record<NodeState, Look> = {
  live: { tone: 'ok', icon: CircleCheck, quiet: true },
  connecting: { icon: CircleDashed, quiet: true },
  stale: { tone: 'warning', icon: Clock },
  offline: { icon: Unplug },
};

export function NodeStateBadge({ state }: { state: NodeState }): ReactElement {
  return <Badge {...STATE_LOOKS[state]}>{state}</Badge>;
}

export function Keys({ keys }: { keys: string }): ReactElement {
  const modifier = navigator.userAgent.includes('Mac') ? '⌘' : 'Ctrl';
  const names: Record<string, string> = {
    Mod: modifier,
    Escape: 'Esc',
    ArrowUp: '↑',
    ArrowDown: '↓',
    ArrowLeft: '←',
    ArrowRight: '→',
  };
  return (
    <span className="keys">
      {keys.split(/[ +]/).map((key, index) => (
        <kbd key={index}>{names[key] ?? key}</kbd>
      ))}
    </span>
  );
}
