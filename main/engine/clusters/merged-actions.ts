import { createHash } from 'node:crypto';
import type { clusterRoutes, Input, Output } from '../../../shared/contract';
import type { PlanRequest, ReapReport } from '../../../shared/contract/reap';
import type { HandlersOf } from '../../../shared/contract/route';
import { InputError } from '../../../shared/errors';
import { qualified } from '../../../shared/in-cluster';
import { type Answers, describeFailures, type FanOut, throwFirst } from './fan-out';
import type { GuardedMember } from './guarded-member';
import { nameOf } from './member';

const MAX_REQUEST_ID = 100;

/** Clusters may share an audit log, in which a request runs once. */
function requestIdFor(member: GuardedMember, requestId: string): string {
  const readable = `${requestId}:${nameOf(member)}`;
  if (readable.length <= MAX_REQUEST_ID && /^[\w.:-]+$/.test(readable)) return readable;
  return `${requestId.slice(0, 60)}:${createHash('sha256').update(readable).digest('hex').slice(0, 32)}`;
}

/** Gives each cluster's part of a request, or null if it has none. */
function partsOf<Request extends PlanRequest>(
  all: FanOut,
  request: Request,
): (member: GuardedMember) => Request | null {
  const { selection } = request;
  if (
    selection.kind === 'rogues' &&
    (selection.hosts ?? selection.job) !== undefined &&
    all.members.length > 1
  )
    throw new InputError('Node names and job ids repeat from cluster to cluster; say which cluster');
  const ids = selection.kind === 'ids' ? all.idsByMember(selection.ids) : null;
  const despitePolicy = all.idsByMember(request.despitePolicy);
  return (member) => {
    const own = ids?.get(member);
    if (ids && !own) return null;
    return {
      ...request,
      selection: own ? { ...selection, ids: own } : selection,
      despitePolicy: despitePolicy.get(member) ?? [],
    };
  };
}

/** What one cluster has done is reported, whatever became of the others. */
function failuresOf({ answers, failures }: Answers<unknown>): { failures?: string[] } {
  if (answers.length === 0) throwFirst(failures);
  return failures.length > 0 ? { failures: describeFailures(failures) } : {};
}

function reportOf(requestId: string, replies: Answers<ReapReport>): ReapReport {
  const reports = replies.answers.map(({ value }) => value);
  const deadlines = reports.flatMap(({ deadline }) => deadline ?? []);
  return {
    requestId,
    repeated: reports.every(({ repeated }) => repeated),
    results: reports.flatMap(({ results }) => results),
    deadline: deadlines.length > 0 ? Math.max(...deadlines) : null,
    drainable: replies.answers.flatMap(({ cluster, value }) =>
      value.drainable.map((host) => qualified(cluster, host)),
    ),
    remaining: reports.reduce((sum, { remaining = 0 }) => sum + remaining, 0),
    ...failuresOf(replies),
  };
}

/** The caller has begun nothing on a cluster where they may not act. */
function whereAllowed<Value>({ answers, failures }: Answers<Value>): Answers<Value> {
  return { answers, failures: failures.filter(({ code }) => code !== 'forbidden') };
}

/** The actions that may span clusters. Any other must name its cluster. */
export function mergedActions(all: FanOut): Partial<HandlersOf<typeof clusterRoutes>> {
  const onItsCluster = (
    ids: string[],
    ask: (ids: (member: GuardedMember) => string[] | undefined) => Promise<Answers<unknown>>,
  ): Promise<null> => {
    const byMember = all.idsByMember(ids);
    return ask((member) => byMember.get(member))
      .then(({ failures }) => throwFirst(failures))
      .then(() => null);
  };
  /** A cluster where the user is unknown, or has nothing to forgive, is no failure while another has an answer. */
  async function aboutUser<Name extends `limits.${'plan' | 'set' | 'lift' | 'forgive'}`>(
    name: Name,
    input: Input<Name> & { hosts?: unknown },
  ): Promise<Answers<Output<Name>>['answers']> {
    if (input.hosts !== undefined && all.members.length > 1)
      throw new InputError('Node names repeat from cluster to cluster; say which cluster');
    const { answers, failures } = await all.ask(name, () => input);
    if (answers.length === 0) throwFirst(failures);
    const lost = failures.filter(({ code }) => code !== 'bad-input');
    if (lost.length > 0)
      throw new Error(
        `${describeFailures(lost).join('; ')}. It was done for ${answers.map(({ cluster }) => cluster).join(', ')}`,
      );
    return answers;
  }
  const rowsOf = <Row>(answers: { value: Row[] }[]): Row[] => answers.flatMap(({ value }) => value);
  return {
    'limits.plan': (input) => aboutUser('limits.plan', input).then(rowsOf),
    'limits.set': (input) => aboutUser('limits.set', input).then(rowsOf),
    'limits.lift': (input) => aboutUser('limits.lift', input).then(rowsOf),
    'limits.forgive': (input) => aboutUser('limits.forgive', input).then(rowsOf),
    'reap.plan': async (request) => {
      const replies = await all.ask('reap.plan', partsOf(all, request));
      const plans = replies.answers.map(({ value }) => value);
      return {
        targets: plans.flatMap(({ targets }) => targets),
        skipped: plans.flatMap(({ skipped }) => skipped),
        ...failuresOf(replies),
      };
    },
    'reap.run': async (request) => {
      const partFor = partsOf(all, request);
      const replies = await all.ask('reap.run', (member) => {
        const part = partFor(member);
        return part && { ...part, requestId: requestIdFor(member, request.requestId) };
      });
      return reportOf(request.requestId, replies);
    },
    'reap.await': async ({ requestId }) => {
      const { answers, failures } = await all
        .ask('reap.await', (member) => ({
          requestId: requestIdFor(member, requestId),
        }))
        .then(whereAllowed);
      // A cluster that had no part in it does not know the request.
      const concerned = answers.length > 0 ? failures.filter(({ code }) => code !== 'bad-input') : failures;
      return reportOf(requestId, { answers, failures: concerned });
    },
    'reap.lookUp': async ({ requestId }) => {
      const { answers, failures } = await all
        .ask('reap.lookUp', (member) => ({
          requestId: requestIdFor(member, requestId),
        }))
        .then(whereAllowed);
      const found = answers.flatMap(({ cluster, value }) => (value ? [{ cluster, value }] : []));
      return found.length + failures.length === 0 ? null : reportOf(requestId, { answers: found, failures });
    },
    'rogues.snooze': async (request) => {
      const [[member, ids] = [], ...others] = all.idsByMember(request.ids);
      if (!member || others.length > 0) throw new InputError('A snooze is for one cluster; say which');
      const { answers, failures } = await all.ask('rogues.snooze', (each) =>
        each === member ? { ...request, ids } : null,
      );
      throwFirst(failures);
      const [{ cluster, value }] = answers as [Answers<Output<'rogues.snooze'>>['answers'][number]];
      return { cluster, ...value, id: qualified(cluster, value.id) };
    },
    'rogues.unsnooze': ({ id }) =>
      onItsCluster([id], (idsOf) =>
        all.ask('rogues.unsnooze', (member) => idsOf(member)?.map((own) => ({ id: own }))[0] ?? null),
      ),
    'enforcement.endReprieve': ({ ids }) =>
      onItsCluster(ids, (idsOf) =>
        all.ask('enforcement.endReprieve', (member) => {
          const own = idsOf(member);
          return own ? { ids: own } : null;
        }),
      ),
    'enforcement.cancelWarning': async ({ requestId, ids, ...rest }) => {
      const byMember = ids && all.idsByMember(ids);
      const cancel = (idFor: (member: GuardedMember) => string | undefined): Promise<Answers<null>> =>
        all.ask('enforcement.cancelWarning', (member) =>
          byMember && !byMember.has(member)
            ? null
            : { ...rest, ids: byMember?.get(member), requestId: idFor(member) },
        );
      // The id is that of a request to all clusters, or as one cluster's status shows it.
      const whole = await cancel((member) => requestId && requestIdFor(member, requestId));
      const { answers, failures } =
        whole.answers.length > 0 || !requestId ? whole : await cancel(() => requestId);
      throwFirst(failures.filter(({ code }) => code !== 'bad-input' && (code !== 'forbidden' || byMember)));
      if (answers.length === 0) throwFirst(failures);
      return null;
    },
  };
}
