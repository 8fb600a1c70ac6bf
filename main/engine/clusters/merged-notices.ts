import type { noticesRoutes } from '../../../shared/contract/notices';
import type { HandlersOf } from '../../../shared/contract/route';
import { qualified } from '../../../shared/in-cluster';
import { describeFailures, type FanOut, throwFirst } from './fan-out';

export function mergedNotices(all: FanOut): Partial<HandlersOf<typeof noticesRoutes>> {
  return {
    'notices.list': async (input) => {
      const answers = await all.read('notices.list', () => input);
      const own = answers.flatMap(({ cluster, value }) => value.rows.map((row) => ({ cluster, ...row })));
      // Clusters with one policy list the same messages.
      const rows = [...new Map(own.map((row) => [row.id, row])).values()];
      return {
        channels: answers.flatMap(({ cluster, value }) =>
          value.channels.map((name) => qualified(cluster, name)),
        ),
        rows: rows.sort((a, b) => b.createdAt - a.createdAt).slice(0, input.limit),
        more: rows.length > input.limit || answers.some(({ value }) => value.more),
      };
    },
    'why.user': async (input) => {
      const { answers, failures } = await all.ask('why.user', () => input);
      if (answers.length === 0) throwFirst(failures);
      const own = answers.flatMap(({ value }) => value.stories);
      const stories = [...new Map(own.map((story) => [`${story.id} ${story.host}`, story])).values()];
      return {
        user: input.user,
        stories: stories.sort((a, b) => b.at - a.at).slice(0, input.limit),
        more: stories.length > input.limit || answers.some(({ value }) => value.more),
        gaps: [...describeFailures(failures), ...answers.flatMap(({ value }) => value.gaps)],
      };
    },
  };
}
