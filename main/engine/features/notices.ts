import type { noticesRoutes } from '../../../shared/contract/notices';
import { enforcerOf } from '../../act/enforce/enforcer';
import { allChannels } from '../../act/notify/channels';
import { Notifier } from '../../act/notify/notifier';
import { isOnCluster } from '../../act/notify/on-cluster';
import { whyOf } from '../../act/notify/why';
import type { ClusterContext, Feature } from '../../cluster/context';
import { type NotifySettings, notifySchema } from '../../config/policy/notify-settings';
import { maskerOf } from '../../config/policy/secret-patterns';
import { type PastReap, simulatePastReaps } from '../../simulator/past-reaps';

const DEMO_SETTINGS = {
  mail: { smtp: 'smtp://127.0.0.1', from: 'hpc@example.org', domain: 'example.org' },
  admins: 'admins@example.org',
  gather: '2s',
  spacing: '0s',
  link: 'https://hpc.example.org/rules',
};

export function noticesFeature(context: ClusterContext): Feature<typeof noticesRoutes> {
  const { fleet, cluster, clock } = context;
  const enforcer = enforcerOf(context);
  const { auditReader, outbox } = enforcer.actions;
  const ofDemo = cluster.simulated ? notifySchema.parse(DEMO_SETTINGS) : null;
  const settings = (): NotifySettings =>
    ofDemo && allChannels(fleet.policy.notify).length === 0 ? ofDemo : fleet.policy.notify;
  const notifier = new Notifier(enforcer, settings);
  const madeUp = (user: string | undefined): PastReap[] =>
    (cluster.simulated
      ? simulatePastReaps(
          cluster.name,
          [...fleet.nodes.values()].map(({ host }) => host.name),
          clock.now(),
        )
      : []
    ).filter(({ entries }) => user === undefined || entries[0]?.user === user);

  return {
    handlers: {
      'notices.list': (input, { onlyThisCluster }) => {
        const list = notifier.list(input, onlyThisCluster);
        const rows = [...list.rows, ...madeUp(input.user).flatMap(({ notices }) => notices)].sort(
          (a, b) => b.createdAt - a.createdAt,
        );
        return { ...list, rows: rows.slice(0, input.limit), more: list.more || rows.length > input.limit };
      },
      'notices.preview': (input) => notifier.preview(input),
      'notices.test': ({ user = null }, { operator }) => notifier.test(user, operator),
      'notices.retry': (_input, { onlyThisCluster }) => notifier.retry(onlyThisCluster),
      'why.user': (query) => {
        const [past] = madeUp(query.user);
        return whyOf(
          {
            entries: async (range) => {
              const { entries, next } = await auditReader.query(range);
              return { entries: next === null && past ? [...entries, ...past.entries] : entries, next };
            },
            notices: (topic) =>
              past?.entries.at(-1)?.requestId === topic.requestId ? past.notices : outbox.about(topic),
            covers: (entry) => isOnCluster(context, entry),
            mask: maskerOf(fleet.policy.secretPatterns),
          },
          query,
        );
      },
    },
    close: () => notifier.close(),
  };
}
