import type { HeldBack, ProtectionKind } from '../../shared/contract/rogues';

/** Something that stands between a rogue and a signal. */
export interface Protection {
  kind: ProtectionKind;
  /** Tells this one from an earlier or later one of its kind. */
  key: string;
  why: string;
}

export interface GateRequest {
  by: 'operator' | 'rule' | 'notice';
  /** The keys of the protections that stood when the request was made, and that it may pass. */
  overruled: ReadonlySet<string>;
}

interface Terms {
  from: HeldBack['from'];
  /** Someone's act: it stops an operator's request too, if it comes after that. */
  winsIfLater?: true;
  /** No rule reports the rogue either. */
  silences?: true;
}

/** The furthest-reaching first. */
const TERMS: Record<ProtectionKind, Terms> = {
  policy: { from: 'all' },
  snooze: { from: 'bulk', silences: true },
  caution: { from: 'bulk' },
  'login-node': { from: 'bulk', silences: true },
  maintenance: { from: 'rules', winsIfLater: true, silences: true },
  'policy-mistake': { from: 'rules' },
  reprieve: { from: 'rules', winsIfLater: true },
  warning: { from: 'rules', winsIfLater: true, silences: true },
  'warned-tree': { from: 'rules', silences: true },
  unreached: { from: 'rules' },
  'predates-allocation': { from: 'rules' },
  survived: { from: 'rules' },
  respawn: { from: 'rules' },
  escalation: { from: 'rules' },
  'other-enforcer': { from: 'rules', silences: true },
  halted: { from: 'rules' },
};
const ORDER = Object.keys(TERMS);

function stops({ from, winsIfLater, silences }: Terms, by: GateRequest['by']): boolean {
  if (by === 'notice') return silences === true;
  return by === 'rule' || from !== 'rules' || winsIfLater === true;
}

/** The one gate: the protection that keeps this request from a process, or null if it may go ahead. */
export function gate({ by, overruled }: GateRequest, protections: readonly Protection[]): Protection | null {
  const standing = protections.filter(({ kind, key }) => stops(TERMS[kind], by) && !overruled.has(key));
  return standing.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind))[0] ?? null;
}

/** Of the protections that stand now, the keys of those that an operator overrules by picking a process in this way. */
export function overruledBy(
  picked: 'in-bulk' | 'by-id' | 'regardless',
  protections: readonly Protection[],
): string[] {
  const passes: Record<typeof picked, HeldBack['from'][]> = {
    'in-bulk': ['rules'],
    'by-id': ['rules', 'bulk'],
    regardless: ['rules', 'bulk', 'all'],
  };
  return protections.filter(({ kind }) => passes[picked].includes(TERMS[kind].from)).map(({ key }) => key);
}

export const A_RULE: GateRequest = { by: 'rule', overruled: new Set() };
export const A_NOTICE: GateRequest = { by: 'notice', overruled: new Set() };

/** What screens show: the gate's answer to a rule, which every protection stops. */
export function heldBackBy(protections: readonly Protection[]): HeldBack | null {
  const first = gate(A_RULE, protections);
  return first && { kind: first.kind, from: TERMS[first.kind].from, why: first.why };
}
