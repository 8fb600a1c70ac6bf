import pLimit from 'p-limit';
import type { Origin } from '../../../shared/contract/rogues';
import type { NodeSnapshot, Process } from '../../node/model/snapshot';
import { runScript } from '../../node/transport/run-script';
import { buildScript } from '../../node/transport/script';
import type { Connection } from '../../node/transport/transport';
import { type Logins, mayHaveLogin, originOf, sessionOf } from '../../rules/process-origin';
import body from './login-lookup.sh?raw';

const MAX_SESSIONS = 200;
const RETRY_MS = 10_000;
const NO_LOGINS: Logins = new Map();

interface Trace {
  /** Monotonic: the arrival of the last frame before the question. */
  askedAt: number;
  /** Null until the node has answered. */
  logins: Logins | null;
  /** Kept for good, since a login's record ends with it and its terminal goes to the next. */
  origins: WeakMap<Process, Origin | null>;
}

const traces = new WeakMap<Connection, Trace>();
const paced = pLimit(8);

/** Reads what `who` and `loginctl` print. */
export function parseLogins(text: string): Logins {
  const logins = new Map<string, { service: string | null; from: string | null }>();
  for (const line of text.split('\n')) {
    const [, session] = /^session (\w+) (?!pts\/)/.exec(line) ?? [];
    const [, terminal, from] = /^\S+ +(pts\/\d+) .* \(([\w.:%-]{1,255})\)$/.exec(line.slice(0, 500)) ?? [];
    if (session !== undefined) {
      const property = (name: string): string | null =>
        new RegExp(` ${name}=(\\S{1,255})`).exec(line)?.[1] ?? null;
      logins.set(`session-${session}.scope`, { service: property('Service'), from: property('RemoteHost') });
    } else if (terminal !== undefined && from !== undefined) {
      logins.set(terminal, { service: null, from });
    }
  }
  return logins;
}

async function readLogins(connection: Connection, snapshot: NodeSnapshot): Promise<Logins> {
  const scopes = new Set([...snapshot.processes.values()].flatMap((process) => sessionOf(process) ?? []));
  const sessions = [...scopes]
    .slice(-MAX_SESSIONS)
    .map((scope) => scope.replaceAll(/^session-|\.scope$/g, ''));
  const script = buildScript('logins', { sessions: sessions.join(' ') }, body);
  const { stdout } = await paced(() =>
    runScript(connection, script, { timeoutMs: 15_000, maxBytes: 1024 * 1024 }),
  );
  return parseLogins(stdout);
}

/**
 * An origin with where its login came from. The node is asked in the background, and only about processes
 * that someone looks at, so the address shows a moment after the rest.
 */
export function tracedOriginOf(
  { connection, snapshot }: { connection: Connection | null; snapshot: NodeSnapshot | null },
  process: Process,
): Origin | null {
  if (snapshot === null) return null;
  const plain = originOf(process, snapshot);
  if (connection === null || !mayHaveLogin(plain)) return plain;

  const trace = traces.get(connection);
  if (trace?.logins && trace.askedAt >= process.firstSeenAt && !trace.origins.has(process)) {
    trace.origins.set(process, originOf(process, snapshot, trace.logins));
  }
  const traced = trace?.origins.get(process);
  if (traced !== undefined) return traced;

  if (!trace || (trace.logins && snapshot.receivedAt >= trace.askedAt + RETRY_MS)) {
    const next: Trace = {
      askedAt: snapshot.receivedAt,
      logins: null,
      origins: trace?.origins ?? new WeakMap(),
    };
    traces.set(connection, next);
    // An origin only informs, so a node that does not answer just goes without the address.
    readLogins(connection, snapshot).then(
      (logins) => (next.logins = logins),
      () => (next.logins = NO_LOGINS),
    );
  }
  return plain;
}
