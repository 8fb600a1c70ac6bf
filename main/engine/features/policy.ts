import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import pLimit from 'p-limit';
import writeFileAtomic from 'write-file-atomic';
import type { policyRoutes } from '../../../shared/contract/policy';
import { InputError, messageOf } from '../../../shared/errors';
import { editPolicy } from '../../policy/edit-policy';
import { readPolicyText, resolvePolicy } from '../../policy/load-policy';
import { cautionFor, verdictChanges } from '../../policy/verdict-changes';
import type { Feature, FeatureContext } from '../feature';

const MAX_CHANGES = 200;

function revisionOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

export function policyFeature({ cluster, fleet }: FeatureContext): Feature<typeof policyRoutes> {
  const file = cluster.policyFile;
  const oneAtATime = pLimit(1);
  return {
    handlers: {
      'policy.get': async () => ({ file, text: await readPolicyText(file) }),

      'policy.preview': async ({ edit }) => {
        const before = (await readPolicyText(file)) ?? '';
        const current = await resolvePolicy(before, file);
        const { text, added, removed } = editPolicy(before, file, edit);
        const changes = verdictChanges(fleet.nodes.values(), current, await resolvePolicy(text, file));
        return {
          file,
          revision: revisionOf(before),
          added,
          removed,
          processCount: changes.reduce((sum, { processCount }) => sum + processCount, 0),
          changes: changes.slice(0, MAX_CHANGES),
          caution: cautionFor(edit, changes),
        };
      },

      'policy.apply': ({ edit, revision, note }) =>
        oneAtATime(async () => {
          const before = (await readPolicyText(file)) ?? '';
          if (revision !== undefined && revision !== revisionOf(before)) {
            throw InputError.inFile(file, null, 'has changed since the preview; preview the edit again');
          }
          const { text } = editPolicy(before, file, edit, note);
          await resolvePolicy(text, file);
          try {
            await mkdir(dirname(file), { recursive: true });
            await writeFileAtomic(file, text);
          } catch (error) {
            throw InputError.inFile(
              file,
              null,
              `could not be written, and is unchanged: ${messageOf(error)}`,
            );
          }
          await cluster.reloadPolicy();
          return null;
        }),
    },
  };
}
