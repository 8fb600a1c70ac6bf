import { createHash } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { PolicyEdit, policyRoutes } from '../../../shared/contract/policy';
import { InputError, messageOf } from '../../../shared/errors';
import { PolicyAudit } from '../../act/audit/policy-audit';
import { enforcerOf } from '../../act/enforce/enforcer';
import { cautionForRules, outlookOf } from '../../act/enforce/rule-outlook';
import type { Feature, ClusterContext } from '../../cluster/context';
import { checkOpenPolicy, reportPolicyProblems } from '../../cluster/policy-check/report-problems';
import { editPolicy } from '../../config/policy/edit-policy';
import { readPolicyText, resolvePolicy } from '../../config/policy/load-policy';
import { withoutSecretUrls } from '../../config/policy/notify-settings';
import { withoutAddresses } from '../../config/policy/without-addresses';
import { cautionFor, verdictChanges } from '../../report/views/verdict-changes';
import { flaggedJobsOf } from './flagged-jobs';
import { policyEntries } from './policy-entries';

const MAX_CHANGES = 200;

function revisionOf(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

function isOfEnforcement(edit: PolicyEdit): boolean {
  return (
    ['mode', 'rule', 'starter'].includes(edit.kind) ||
    ('item' in edit && edit.item?.list === 'enforcement.rules')
  );
}

export function policyFeature(context: ClusterContext): Feature<typeof policyRoutes> {
  const { cluster, fleet, lifetime } = context;
  const { actions, protections } = enforcerOf(context);
  const audit = new PolicyAudit(context);
  const noticeEdits = (): void => void audit.notice(fleet.policy);
  fleet.events.on('policy', noticeEdits);
  noticeEdits();
  // A single command asks for the problems once it has read the nodes.
  const stopReporting = lifetime === 'standing' ? reportPolicyProblems(context) : null;
  return {
    close: () => {
      stopReporting?.();
      fleet.events.off('policy', noticeEdits);
      return audit.close();
    },
    handlers: {
      'policy.check': () => checkOpenPolicy(context),

      'policy.get': async (_input, { role }) => {
        const text = await readPolicyText(cluster.policyFile);
        const shown = role === 'admin' ? withoutSecretUrls : withoutAddresses;
        return { file: cluster.policyFile, text: text && shown(text) };
      },

      'policy.entries': () => policyEntries(context),
      'policy.preview': async ({ edit }) => {
        const file = cluster.policyFile;
        const before = (await readPolicyText(file)) ?? '';
        const current = await resolvePolicy(before, file);
        const { text, added, removed } = editPolicy(before, file, edit);
        const proposed = await resolvePolicy(text, file);
        const { enforcement } = proposed;
        const outlook = isOfEnforcement(edit)
          ? await outlookOf(fleet, protections, enforcement.rules, flaggedJobsOf(context))
          : null;
        const changes =
          outlook && edit.kind !== 'starter' ? [] : await verdictChanges(fleet, current, proposed);
        return {
          file,
          revision: revisionOf(before),
          added: added.map(withoutSecretUrls),
          removed: removed.map(withoutSecretUrls),
          processCount: changes.reduce((sum, { processCount }) => sum + processCount, 0),
          changes: changes.slice(0, MAX_CHANGES),
          caution: outlook ? cautionForRules(enforcement, outlook) : cautionFor(edit, changes),
          outlook,
        };
      },

      'policy.apply': async ({ edit, revision, note = '' }, { operator }) => {
        await audit.edit(operator, note, async (file) => {
          const before = (await readPolicyText(file)) ?? '';
          if (revision !== undefined && revision !== revisionOf(before)) {
            throw InputError.inFile(file, null, 'has changed since the preview; preview the edit again');
          }
          const { text, added, removed } = editPolicy(before, file, edit, note);
          const policy = await resolvePolicy(text, file);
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
          const lines = [
            ...removed.map((line) => `- ${line.trim()}`),
            ...added.map((line) => `+ ${line.trim()}`),
          ];
          if (isOfEnforcement(edit) && lines.length > 0)
            actions.recordProtective(operator, 'enforcement', 'edit-policy', [
              { detail: withoutSecretUrls([file, ...lines].join('; ')) },
            ]);
          return policy;
        });
        await cluster.reloadPolicy();
        return null;
      },
    },
  };
}
