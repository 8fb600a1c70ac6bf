import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import type { ClusterSpec, SavedCluster } from '../../../shared/contract/session';
import { InputError } from '../../../shared/errors';
import { quoted } from '../../../shared/hosts/limits';
import { readTextFile } from '../../base/files/read-text-file';
import { parseHosts } from '../inventory/inventory';
import { nearMiss } from '../policy/near-miss';
import { PolicyDocument } from '../policy/policy-document';
import {
  accessKeysAt,
  accessSchema,
  type AccessSettings,
  clustersNamedIn,
  NO_ACCESS,
} from './access-settings';
import { absolutePath } from './cluster-identity';
import { misfitOfService } from './service-address';

const MAX_SITE_BYTES = 512 * 1024;
const MAX_CLUSTERS = 1000;
const SYSTEM_SITE = '/etc/rackwarden/site.yaml';
const TARGET_KEYS = ['inventory', 'hosts', 'head', 'local', 'demo', 'service'] as const;

const path = z.string({ error: 'expected a path' }).trim().min(1, 'expected a path').max(4096);
const hostList = z.union([z.string(), z.array(z.string()).transform((lists) => lists.join(' '))], {
  error: "expected a host list such as 'n[01-16]'",
});

const clusterSchema = z.strictObject(
  {
    inventory: path.optional(),
    hosts: hostList.optional(),
    head: z.string({ error: 'expected a host' }).optional(),
    local: z.boolean({ error: 'expected true' }).optional(),
    demo: z
      .union([z.boolean(), z.int().min(1).max(10_000)], { error: 'expected true, or 1 to 10000 nodes' })
      .optional(),
    service: z.string({ error: 'expected a host or a URL' }).trim().min(1).max(300).optional(),
    serviceHome: path.optional(),
    serviceCluster: z.union([z.string().min(1).max(100), z.number().transform(String)]).optional(),
    tokenFile: path.optional(),
    sshConfig: path.optional(),
    policy: path.optional(),
    transport: z
      .enum(['auto', 'ssh2', 'openssh', 'clush'], { error: 'expected auto, ssh2, openssh or clush' })
      .optional(),
    topology: path.optional(),
    interval: z.number({ error: 'expected 0.2 to 3600 seconds' }).min(0.2).max(3600).optional(),
  },
  { error: 'expected keys with values, such as "inventory: hosts.ini"' },
);

const siteSchema = z.strictObject(
  {
    default: z
      .union([z.string(), z.number().transform(String)], { error: "expected a cluster's name" })
      .nullish(),
    clusters: z
      .record(z.string(), clusterSchema, { error: 'expected names, each with its settings' })
      .nullish(),
    access: accessSchema.nullish(),
  },
  { error: 'expected the keys "default" and "clusters"' },
);

export type SiteCluster = Required<Pick<SavedCluster, 'name' | 'spec' | 'site'>>;

export interface Site {
  clusters: SiteCluster[];
  access: AccessSettings;
  /** Where a site file is looked for, in order. */
  files: string[];
}

function faultIn(document: PolicyDocument, at: readonly PropertyKey[], cause: string): InputError {
  const name = at.filter((step) => typeof step === 'string').join('.');
  return InputError.inFile(
    document.file,
    document.locate(at).line,
    name === '' ? cause : `${name}: ${cause}`,
  );
}

function didYouMean(word: string, known: readonly string[], noun: string): string {
  const meant = nearMiss(word, known);
  return meant === null ? `the ${noun} are ${known.join(', ')}` : `did you mean "${meant}"?`;
}

export function noSuchCluster(name: string, known: readonly string[]): string {
  const advice =
    known.length === 0 ? 'none is named in a site file or saved' : didYouMean(name, known, 'clusters');
  return `there is no cluster ${quoted(name)}; ${advice}`;
}

function settingsIn(document: PolicyDocument): z.output<typeof siteSchema> {
  const result = siteSchema.safeParse(document.toValue() ?? {});
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  if (issue?.code !== 'unrecognized_keys') throw faultIn(document, issue?.path ?? [], issue?.message ?? '');
  const [key = ''] = issue.keys;
  const [top, ...below] = issue.path;
  const known =
    top === 'access' ? accessKeysAt(below) : Object.keys((top ? clusterSchema : siteSchema).shape);
  throw faultIn(document, [...issue.path, key], `unknown key; ${didYouMean(key, known, 'keys here')}`);
}

function specOf(document: PolicyDocument, name: string, entry: z.output<typeof clusterSchema>): ClusterSpec {
  const fault = (cause: string, ...keys: string[]): InputError =>
    faultIn(document, ['clusters', name, ...keys], cause);
  if (!/^[\p{L}\p{N}][\p{L}\p{N} ._-]{0,79}$/u.test(name))
    throw fault('a name is up to 80 letters, digits, spaces and any of . _ -');
  const [kind, second] = TARGET_KEYS.filter((key) => entry[key] !== undefined && entry[key] !== false);
  if (kind === undefined || second !== undefined) throw fault(`give one of ${TARGET_KEYS.join(', ')}`);
  const {
    inventory = '',
    hosts = '',
    head = '',
    demo,
    sshConfig,
    policy,
    topology,
    transport,
    interval,
  } = entry;
  if (topology !== undefined && (transport ?? 'clush') !== 'clush')
    throw fault('needs transport: clush', 'topology');
  try {
    if (kind === 'hosts' || kind === 'head') parseHosts(hosts || head);
  } catch (error) {
    throw error instanceof InputError ? fault(error.message, kind) : error;
  }
  const from = (file: string): string => absolutePath(file, dirname(document.file));
  const misfit = misfitOfService(entry);
  if (misfit) throw fault(misfit.cause, misfit.key);
  const { service = '', serviceHome, serviceCluster, tokenFile } = entry;
  const targets = {
    inventory: { kind: 'inventory', file: from(inventory) },
    hosts: { kind: 'hosts', list: hosts },
    head: { kind: 'scheduler', head },
    local: { kind: 'local' },
    demo: { kind: 'demo', ...(typeof demo === 'number' && { nodes: demo }) },
    service: {
      kind: 'service',
      address: service,
      ...(serviceHome !== undefined && { home: serviceHome }),
      ...(serviceCluster !== undefined && { cluster: serviceCluster }),
      ...(tokenFile !== undefined && { tokenFile: from(tokenFile) }),
    },
  } as const;
  return {
    name,
    targets: targets[kind],
    ...(policy !== undefined && { policyFile: from(policy) }),
    ...(sshConfig !== undefined && { sshConfig: sshConfig === 'none' ? sshConfig : from(sshConfig) }),
    ...(transport !== undefined && { transport }),
    ...(topology !== undefined && { topologyFile: from(topology), transport: 'clush' }),
    ...(interval !== undefined && { intervalSeconds: interval }),
  };
}

function accessIn(document: PolicyDocument, access: AccessSettings, names: string[]): AccessSettings {
  for (const { name, at } of clustersNamedIn(access)) {
    if (!names.some((known) => known.toLowerCase() === name.toLowerCase()))
      throw faultIn(document, ['access', ...at], noSuchCluster(name, names));
  }
  const { proxy } = access;
  return proxy
    ? { ...access, proxy: { ...proxy, socket: absolutePath(proxy.socket, dirname(document.file)) } }
    : access;
}

/** Throws an `InputError` with the line and the cause. */
export function parseSite(text: string, file: string): Omit<Site, 'files'> {
  const document = new PolicyDocument(text, file);
  const settings = settingsIn(document);
  const entries = Object.entries(settings.clusters ?? {});
  if (entries.length > MAX_CLUSTERS)
    throw faultIn(document, ['clusters'], `more than the limit of ${MAX_CLUSTERS}`);
  const names = entries.map(([name]) => name);
  const folded = names.map((name) => name.toLowerCase());
  const twice = names.find((name, index) => folded.indexOf(name.toLowerCase()) !== index);
  if (twice !== undefined)
    throw faultIn(document, ['clusters', twice], 'differs from another name only in letter case');
  const chosen = settings.default?.toLowerCase();
  if (chosen !== undefined && !folded.includes(chosen))
    throw faultIn(document, ['default'], noSuchCluster(settings.default ?? '', names));
  const clusters = entries.map(([name, entry]) => ({
    name,
    spec: specOf(document, name, entry),
    site: { file, line: document.locate(['clusters', name]).line, isDefault: name.toLowerCase() === chosen },
  }));
  return { clusters, access: accessIn(document, settings.access ?? NO_ACCESS, names) };
}

export function emptySite(home: string): Site {
  const named = process.env.RACKWARDEN_SITE;
  return {
    clusters: [],
    access: NO_ACCESS,
    files: named ? [resolve(named)] : [join(home, 'site.yaml'), SYSTEM_SITE],
  };
}

/** No file is no cluster, unless `RACKWARDEN_SITE` names it. */
export async function loadSite(home: string): Promise<Site> {
  const empty = emptySite(home);
  const file = empty.files.find((candidate) => process.env.RACKWARDEN_SITE || existsSync(candidate));
  return file ? { ...empty, ...parseSite(await readTextFile(file, MAX_SITE_BYTES), file) } : empty;
}

/** A file that is missing is the site file's fault, so the message gives its line. */
export function checkFilesOf({ name, spec, site }: SavedCluster): void {
  const files = {
    inventory: spec.targets.kind === 'inventory' ? spec.targets.file : undefined,
    policy: spec.policyFile,
    sshConfig: spec.sshConfig === 'none' ? undefined : spec.sshConfig,
    topology: spec.topologyFile,
  };
  for (const [key, file] of Object.entries(files)) {
    if (site && file !== undefined && !existsSync(file))
      throw InputError.inFile(site.file, site.line, `clusters.${name}.${key}: ${file}: no such file`);
  }
}
