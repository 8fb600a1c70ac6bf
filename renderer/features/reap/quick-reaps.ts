import { create } from 'zustand';
import type { ReapReport } from '../../../shared/contract/reap';
import { useDialog } from '../../state/dialog';
import { showToast } from '../../state/toasts';
import { runReap } from './run-reap';

const COUNTDOWN_SECONDS = 5;
const OUTCOME_SHOWN_MS = 15_000;

interface ReapTarget {
  /** The row's identity. */
  id: string;
  label: string;
  processIds: string[];
}

export type QuickReap = { target: ReapTarget } & (
  | { phase: 'counting'; secondsLeft: number }
  | { phase: 'running' }
  | { phase: 'done'; report: ReapReport }
  | { phase: 'failed'; message: string; isKnown: boolean }
);

/** One-click reaps by row. They live here and not in the row, which may scroll away or leave the list. */
export const useQuickReaps = create<ReadonlyMap<string, QuickReap>>(() => new Map());

function remove(id: string): void {
  useQuickReaps.setState((reaps) => new Map([...reaps].filter(([other]) => other !== id)), true);
}

function put(reap: QuickReap): void {
  useQuickReaps.setState((reaps) => new Map(reaps).set(reap.target.id, reap), true);
}

/** Shows a step, and takes the next one after a while unless it was undone or replaced meanwhile. */
function step(reap: QuickReap, afterMs: number, next: () => void): void {
  put(reap);
  setTimeout(() => useQuickReaps.getState().get(reap.target.id) === reap && next(), afterMs);
}

async function run(target: ReapTarget): Promise<void> {
  put({ target, phase: 'running' });
  const reply = await runReap({
    selection: { kind: 'ids', ids: target.processIds },
  });
  if (!reply.ok) showToast('warning', reply.message);
  const end: QuickReap = reply.ok
    ? { target, phase: 'done', report: reply.value }
    : { target, phase: 'failed', message: reply.message, isKnown: reply.code !== 'unavailable' };
  step(end, OUTCOME_SHOWN_MS, () => remove(target.id));
}

function countDown(target: ReapTarget, secondsLeft: number): void {
  if (secondsLeft === 0) void run(target);
  else
    step({ target, phase: 'counting', secondsLeft }, 1000, () =>
      // A dialog covers Undo, so the count waits for it.
      countDown(target, useDialog.getState().dialog ? secondsLeft : secondsLeft - 1),
    );
}

export function startReap(target: ReapTarget): void {
  const phase = useQuickReaps.getState().get(target.id)?.phase;
  if (phase !== 'counting' && phase !== 'running') countDown(target, COUNTDOWN_SECONDS);
}

export function undoReap(id: string): void {
  if (useQuickReaps.getState().get(id)?.phase === 'counting') remove(id);
}

export function undoAllReaps(): void {
  for (const id of useQuickReaps.getState().keys()) undoReap(id);
}

/** Setting about to protect a process stops its reap. */
export function undoReapsOf(processIds: readonly string[]): void {
  for (const { target } of useQuickReaps.getState().values())
    if (target.processIds.some((id) => processIds.includes(id))) undoReap(target.id);
}
