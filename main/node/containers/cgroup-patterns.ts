import type { ContainerKind, JobContainerKind } from '../../../shared/container';

export interface Recognised {
  kind: ContainerKind;
  /** Tells it from other containers of its kind on the node. */
  key: string;
  name: string;
  job: string | null;
}

/** Matches a cgroup path up to the end of the container's own folder. */
export interface CgroupPattern {
  path: RegExp;
  describe: (first: string, second: string) => Recognised;
}

export const YARN_CONTAINER_ID = String.raw`container_(?:e\d+_)?(\d+_\d+)_\d+_\d+`;
const RUNTIME_ID = '[0-9a-f]{12,64}';
const POD = String.raw`(?:[^/]+-)?kubepods[^/]*(?:/[^/]+)*?/[^/]*?pod([0-9a-f]{8})[0-9a-f_-]*(?:\.slice)?`;

function pattern(source: string, describe: CgroupPattern['describe']): CgroupPattern {
  return { path: new RegExp(`/${source}(?=/|$)`), describe };
}

function job(kind: JobContainerKind): CgroupPattern['describe'] {
  return (id) => ({ kind, key: id, name: `job ${id}`, job: id });
}

function runtime(kind: ContainerKind): CgroupPattern['describe'] {
  return (id) => ({ kind, key: id, name: `${kind} ${id.slice(0, 12)}`, job: null });
}

function pod(key: string, name: string): Recognised {
  return { kind: 'kubernetes', key, name: `pod ${name}`, job: null };
}

export function yarnContainer(containerId: string, application: string): Recognised {
  return { kind: 'yarn', key: containerId, name: containerId, job: `application_${application}` };
}

/** systemd writes `[` as `\x5b` in the name of a unit. */
function unescapeUnit(name: string): string {
  return name.replaceAll(/\\x([2-7][0-9a-f])/g, (_, hex: string) => String.fromCodePoint(parseInt(hex, 16)));
}

/** Trusted only outside users' own slices, where a user could not have named them. */
export const SCHEDULED_PATTERNS: readonly CgroupPattern[] = [
  pattern(String.raw`slurm(?:_[^/]+)?/uid_\d+/job_(\d+)`, job('slurm')),
  pattern(String.raw`(?:[^/]+_)?slurmstepd\.scope/job_(\d+)`, job('slurm')),
  pattern(String.raw`(?:[^/]+_)?slurmstepd\.scope/(s[0-9A-Z]{13})`, job('slurm')),
  pattern(`(${YARN_CONTAINER_ID})`, yarnContainer),
  pattern(String.raw`ducc/((\d+)(?:\.\d+)*)`, (key, id) => ({ ...job('ducc')(id, ''), key })),
  // PBS Pro puts a subjob in "77.2" where its name is "77[1]", and a plain job in "77.1".
  pattern(String.raw`pbs\w*\.service/jobs/(\d+\.(?!1(?!\d))\d+)`, job('pbs')),
  // A PBS job is known by its number: the server's name after it comes in long and short forms.
  pattern(
    String.raw`(?:pbs\w*\.service/job(?:id|s)|pbspro|torque)/(\d+(?:\[\d+\])?)(?:\.[^/]*)?`,
    job('pbs'),
  ),
  pattern(String.raw`pbspro\.slice/pbspro-(\d+(?:\\x5b\d+\\x5d)?)[^/]*\.slice`, (id) =>
    job('pbs')(unescapeUnit(id), ''),
  ),
  pattern(String.raw`htcondor(?:\.slice)?/[^/]*_(slot\d+(?:_\d+)?)(?:[@.][^/]*)?`, (slot) => ({
    ...job('htcondor')(slot, ''),
    name: slot,
  })),
  pattern(String.raw`lsf/[^/]+/job\.(\d+(?:\[\d+\])?)(?:\.[^/]*)?`, job('lsf')),
  pattern(String.raw`${POD}/(?:[a-z-]+-)?(${RUNTIME_ID})(?:\.scope)?`, (uid, id) =>
    pod(id, `${uid}/${id.slice(0, 12)}`),
  ),
  pattern(POD, (uid) => pod(uid, uid)),
  pattern('[^/]*:(?:cri-containerd|crio):([0-9a-f]+)', (id) => pod(id, id.slice(0, 12))),
];

export const RUNTIME_PATTERNS: readonly CgroupPattern[] = [
  pattern(String.raw`docker[/-](${RUNTIME_ID})(?:\.scope)?`, runtime('docker')),
  pattern(String.raw`libpod-(${RUNTIME_ID})(?:\.scope)?`, runtime('podman')),
  pattern(String.raw`libpod-payload-(${RUNTIME_ID})`, runtime('podman')),
  pattern(
    String.raw`(?:(?:nerdctl|containerd|cri-containerd)-|(?:default|moby|k8s\.io)/)(${RUNTIME_ID})(?:\.scope)?`,
    runtime('containerd'),
  ),
  pattern(String.raw`lxc(?:\.payload[./]|/)([^/]+)`, (name) => ({
    kind: 'lxc',
    key: name,
    name: `lxc ${name}`,
    job: null,
  })),
  pattern(String.raw`machine\.slice/(?:machine-|systemd-nspawn@)([^/]+)\.(?:scope|service)`, (name) => ({
    kind: 'lxc',
    key: `machine-${name}`,
    name: `machine ${unescapeUnit(name)}`,
    job: null,
  })),
];

export const SERVICE_PATTERN = pattern(String.raw`[^/]+\.slice/([^/]+\.service)`, (unit) => ({
  kind: 'service',
  key: unit,
  name: unit,
  job: null,
}));
