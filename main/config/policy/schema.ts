import { RE2JS, RE2JSException } from 're2js';
import { z } from 'zod';
import { InputError } from '../../../shared/errors';
import { quoted } from '../../../shared/hosts/limits';
import { enforcementPolicySchema } from './enforcement-settings';
import { notifySchema } from './notify-settings';
import { epilogSettingsSchema } from './epilog-settings';
import type { ExemptCommand } from './policy';
import { exemptWhereSchema } from './query/where';
import { schedulerSettingsSchema } from './scheduler-settings';
import {
  booleanSchema,
  commandsIn,
  dateSchema,
  durationSchema,
  hostSetSchema,
  listOf,
  nameListSchema,
  nameSchema,
  percentSchema,
  readWith,
  sizeSchema,
  startDateSchema,
} from './values';

export const DEFAULT_SERVICE_USERS = [
  'hadoop',
  'hdfs',
  'yarn',
  'mapred',
  'hbase',
  'hive',
  'zookeeper',
  'kafka',
];

/** RE2 takes time in proportion to the text and the compiled size, so bounding the size bounds the time. */
const MAX_PATTERN_LENGTH = 500;
const MAX_PATTERN_STEPS = 2000;

function compile(source: string): RE2JS {
  if (source.length > MAX_PATTERN_LENGTH) {
    throw new InputError(`the pattern is longer than the limit of ${MAX_PATTERN_LENGTH} characters`);
  }
  try {
    return RE2JS.compile(source, RE2JS.DOTALL);
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw new InputError(`${quoted(`/${source}/`)} is not a pattern in RE2's syntax: ${error.message}`);
  }
}

/** Null for a command line that ends in a slash and is no pattern. */
function patternOf({ exact, pattern }: ReturnType<typeof commandsIn>): RE2JS | null {
  try {
    return pattern === null ? null : compile(pattern);
  } catch (error) {
    if (error instanceof InputError && exact.length > 0) return null;
    throw error;
  }
}

function readCommands(entries: { command: string; children?: boolean }[]): ExemptCommand[] {
  let steps = 0;
  return entries.map(({ command, children = null }) => {
    const readings = commandsIn(command);
    const pattern = patternOf(readings);
    steps += pattern?.programSize() ?? 0;
    if (steps > MAX_PATTERN_STEPS) {
      throw new InputError(
        `with ${quoted(command)}, the patterns pass the limit of ${MAX_PATTERN_STEPS} steps`,
      );
    }
    return { exact: readings.exact, pattern, children };
  });
}

/** Slashes around one are left out, since `exempt.commands` needs them. */
function readSecretPatterns(texts: string[]): string[] {
  const sources = texts.map((text) => /^\/(.+)\/$/s.exec(text)?.[1] ?? text);
  if (sources.reduce((steps, source) => steps + compile(source).programSize(), 0) > MAX_PATTERN_STEPS)
    throw new InputError(`the patterns pass the limit of ${MAX_PATTERN_STEPS} steps`);
  return sources;
}

const commandMap = z.strictObject({
  command: nameSchema,
  children: booleanSchema
    .optional()
    .describe('Whether what it starts is exempt too; by default that is rogue, but reaped only by its id'),
});

const command = z.union([nameSchema.transform((text) => ({ command: text })), commandMap], {
  error: 'expected a command, or { command: …, children: true or false }',
});

export function parseUid(text: string): number {
  if (!/^\d{1,10}$/.test(text)) throw new InputError(`expected a uid such as 1000, not ${quoted(text)}`);
  return Number(text);
}

function parseCgroupPath(text: string): string {
  const path = text.replace(/(?<!\/)\/+$/, '');
  if (!text.startsWith('/'))
    throw new InputError(`expected a cgroup's path, which starts with /, not ${quoted(text)}`);
  if (path === '') throw new InputError('"/" would cover every process; name a cgroup below it');
  return path;
}

const cgroupPaths = nameListSchema
  .transform(readWith((names) => names.flatMap((name) => name.split(/\s+(?=\/)/)).map(parseCgroupPath)))
  .prefault([]);

const hosts = hostSetSchema.transform(
  (names): ReadonlySet<string> => new Set([...names].map((name) => name.toLowerCase())),
);

const reservation = z
  .strictObject({
    user: nameListSchema.describe('A name or a uid, or several'),
    hosts: hosts.optional().describe('A host list such as gpu[01-02]; by default every node'),
    from: startDateSchema.optional().describe('When it starts; by default it has started'),
    until: dateSchema.optional().describe('When it ends; by default never'),
  })
  .refine(({ from, until }) => from === undefined || until === undefined || from < until, {
    path: ['until'],
    error: 'the reservation ends before it starts',
  });

const loginOverride = z
  .strictObject({
    hosts: hosts.optional().describe('On these login nodes'),
    users: nameListSchema.optional().describe('For these names or uids'),
    groups: nameListSchema.optional().describe('For the members of these groups'),
    cpuPercent: percentSchema.optional().describe('In place of loginNodes.cpuPercent'),
    memory: sizeSchema.optional().describe('In place of loginNodes.memory'),
  })
  .refine(
    (each) => (each.hosts ?? each.users ?? each.groups) && (each.cpuPercent ?? each.memory) !== undefined,
    {
      error: 'an override needs hosts, users or groups, and cpuPercent or memory',
    },
  );

export const policySchema = z
  .strictObject({
    minUid: nameSchema
      .transform(readWith(parseUid))
      .optional()
      .describe("Lower uids are the system's; by default each node's UID_MIN"),
    minAge: durationSchema.prefault('30s').describe('A younger process is never rogue'),
    jobEndGrace: durationSchema.prefault('60s').describe('How long an allocation counts after its end'),
    scheduler: schedulerSettingsSchema,
    schedulerUsers: nameListSchema
      .prefault([])
      .describe('What these users start is managed; letter case is ignored'),
    serviceUsers: nameListSchema
      .prefault(DEFAULT_SERVICE_USERS)
      .describe('Service accounts, whatever their uids; it replaces the default list'),
    containers: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['unknown', 'exempt', 'rogue']))
      .prefault('unknown')
      .meta({
        description: 'The verdict in a container whose starter cannot be known',
        examples: ['unknown', 'exempt', 'rogue'],
      }),
    exempt: z
      .strictObject({
        self: booleanSchema.prefault(true).describe('The account that the console logs in with'),
        users: nameListSchema.prefault([]).describe('Names or uids'),
        groups: nameListSchema.prefault([]).describe('Names or gids'),
        commands: listOf(command)
          .transform(readWith(readCommands))
          .prefault([])
          .describe('Executables, exact; /regex/ is looked for in the whole command line'),
        where: listOf(exemptWhereSchema).prefault([]).describe('Searches, such as origin:editor age<8h'),
      })
      .prefault({})
      .describe('Processes that are never rogue'),
    reservations: listOf(reservation)
      .optional()
      .describe('Nodes booked by hand, with or without a scheduler'),
    loginNodes: z
      .strictObject({
        hosts: hosts.describe('A host list such as login[1-2]'),
        cpuPercent: percentSchema.optional().describe("The limit on a user's sum; 100 is one core"),
        memory: sizeSchema.optional().describe("The limit on a user's resident memory"),
        for: durationSchema.prefault('10m').describe('How long a user may stay over a limit'),
        overrides: listOf(loginOverride).prefault([]).describe('Other limits for some; the first that fits'),
        uncounted: nameListSchema.prefault([]).describe('Programs that do not count, such as gcc or rsync'),
      })
      .prefault({ hosts: [] })
      .describe('Nodes that users may work on without an allocation'),
    computeNodes: hosts.prefault([]).describe('Nodes that run slurmctld and yet are not login nodes'),
    cgroups: z
      .strictObject({
        services: cgroupPaths.describe("What runs in these cgroups is the system's"),
        users: cgroupPaths.describe('What runs in these is judged by its owner, like a login'),
      })
      .prefault({})
      .describe('Cgroups that root made and that Rackwarden does not know; each covers those below it'),
    secrets: z
      .strictObject({
        patterns: listOf(nameSchema)
          .transform(readWith(readSecretPatterns))
          .prefault([])
          .describe('Regular expressions; the first group is masked, or else the whole match'),
      })
      .prefault({})
      .describe('Further secrets in command lines'),
    ducc: nameSchema.optional().describe('A ducc.properties file whose settings are added to these'),
    enforcement: enforcementPolicySchema,
    notify: notifySchema,
    epilog: epilogSettingsSchema,
  })
  .meta({ title: 'Rackwarden policy' });

export type PolicySettings = z.output<typeof policySchema>;
