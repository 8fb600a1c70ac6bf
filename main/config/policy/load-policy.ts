import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../../shared/errors';
import { readTextFile } from '../../base/files/read-text-file';
import { isDuccProperties, parseDuccProperties, type DuccSettings } from './ducc-properties';
import type { Policy } from './policy';
import { PolicyDocument } from './policy-document';
import { readSettings } from './read-settings';
import { policySchema, type PolicySettings } from './schema';

const MAX_POLICY_BYTES = 512 * 1024;

/** Under DUCC's settings, reservations in the policy stand in for a script that would list DUCC's own. */
function schedulerOf({ scheduler, reservations }: PolicySettings, underDucc: boolean): Policy['scheduler'] {
  const named = scheduler === 'auto' && underDucc ? [{ kind: 'ducc' as const }] : scheduler;
  if (typeof named === 'string' || reservations === undefined) return named;
  const askable = named.filter((adapter) => adapter.kind !== 'ducc' || 'command' in adapter);
  return askable.length > 0 ? askable : 'none';
}

function policyOf(
  { entries = [], ...settings }: PolicySettings & Partial<Pick<Policy, 'entries'>>,
  properties: DuccSettings | null,
  files: string[],
): Policy {
  const { exempt, loginNodes, scheduler } = settings;
  const ducc =
    properties !== null || (Array.isArray(scheduler) && scheduler.some(({ kind }) => kind === 'ducc'));
  // DUCC's agent spares the listed process alone.
  const commands = exempt.commands.concat(
    properties ? [{ exact: properties.executables, pattern: null, children: false }] : [],
  );
  return {
    minUid: settings.minUid ?? properties?.minUid ?? null,
    minAgeMs: settings.minAge,
    jobEndGraceMs: settings.jobEndGrace,
    scheduler: schedulerOf(settings, ducc),
    schedulerUsers: new Set(
      [...settings.schedulerUsers, ...(ducc ? ['ducc'] : [])].map((user) => user.toLowerCase()),
    ),
    serviceUsers: new Set(settings.serviceUsers),
    containers: settings.containers,
    cgroups: settings.cgroups,
    exempt: {
      self: exempt.self,
      users: new Set([...exempt.users, ...(properties?.users ?? [])]),
      groups: new Set(exempt.groups),
      commands,
      executables: new Set(commands.flatMap(({ exact }) => exact)),
      patterns: commands.flatMap(({ pattern }) => pattern ?? []),
      where: exempt.where,
    },
    reservations: (settings.reservations ?? []).flatMap(
      ({ user: users, hosts = null, from = null, until = null }, item) =>
        users.map((user) => ({ user, item, hosts, from, until })),
    ),
    loginNodes: {
      hosts: loginNodes.hosts,
      cpuPercent: loginNodes.cpuPercent ?? null,
      memoryBytes: loginNodes.memory ?? null,
      forMs: loginNodes.for,
      overrides: loginNodes.overrides.map(
        ({ hosts = null, users, groups, cpuPercent = null, memory = null }) => ({
          hosts,
          users: users ? new Set(users) : null,
          groups: groups ? new Set(groups) : null,
          cpuPercent,
          memoryBytes: memory,
        }),
      ),
      uncounted: new Set(loginNodes.uncounted.flatMap((names) => names.split(/\s+/))),
    },
    computeNodes: settings.computeNodes,
    secretPatterns: settings.secrets.patterns,
    ducc,
    enforcement: settings.enforcement,
    notify: settings.notify,
    epilog: settings.epilog,
    entries: entries.concat(properties?.entries ?? []),
    files,
  };
}

/** A policy from YAML or DUCC's properties, without the file that a `ducc` key names. Throws an `InputError`. */
export function parsePolicy(text: string, file: string): Policy {
  return isDuccProperties(text, file)
    ? policyOf(policySchema.parse({}), parseDuccProperties(text, file), [file])
    : policyOf(readSettings(new PolicyDocument(text, file)), null, [file]);
}

/** As `parsePolicy`, with the file that a `ducc` key names. */
export async function resolvePolicy(text: string, file: string): Promise<Policy> {
  if (isDuccProperties(text, file)) return parsePolicy(text, file);
  const document = new PolicyDocument(text, file);
  const settings = readSettings(document);
  if (settings.ducc === undefined) return policyOf(settings, null, [file]);

  const duccFile = resolve(dirname(file), settings.ducc);
  const duccText = await readTextFile(duccFile, MAX_POLICY_BYTES).catch((error: InputError) => {
    throw InputError.inFile(file, document.locate(['ducc']).line, `ducc: ${error.message}`);
  });
  return policyOf(settings, parseDuccProperties(duccText, duccFile), [file, duccFile]);
}

/** Null if the file does not exist. */
export async function readPolicyText(file: string): Promise<string | null> {
  return existsSync(file) ? readTextFile(file, MAX_POLICY_BYTES) : null;
}

/** An `optional` file that does not exist gives the defaults. Rejects with an `InputError`. */
export async function loadPolicy(file: string, { optional = false } = {}): Promise<Policy> {
  const text = optional ? await readPolicyText(file) : await readTextFile(file, MAX_POLICY_BYTES);
  return resolvePolicy(text ?? '', file);
}
