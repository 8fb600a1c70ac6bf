/** What Docker and Podman accept as a name. A user's own daemon or conmon can say anything. */
const NAME = /^[a-z\d][\w.-]*$/i;
const ACCOUNT = /^\w[\w.@-]{0,63}$/;
const APPTAINER_TITLE = /^(?:Apptainer|Singularity) (?:runtime parent(?:: (.+))?|instance: \S+ \[(.+)\])$/s;

export interface DockerContainer {
  id: string;
  name: string;
  /** From the label `owner` or `user`, which whoever starts a container can set to anything. */
  labelledUser: string | null;
}

/** A line of the `docker` look-up. Docker lists a container's links among its names, each with a slash. */
export function parseDockerLine(line: string): DockerContainer | null {
  const [id = '', names = '', ...labels] = line.split('\t');
  const name = names.split(',').find((each) => NAME.test(each));
  if (!/^[\da-f]{64}$/.test(id) || name === undefined) return null;
  const users = labels.map((quoted) => quoted.slice(1, -1));
  return { id, name, labelledUser: users.find((user) => ACCOUNT.test(user)) ?? null };
}

/** The name that Podman gave on the command line of this container's conmon. */
export function parseConmonName(args: string, containerId: string): string | null {
  const name = / -n (\S+)/.exec(args)?.[1] ?? '';
  return args.includes(` -c ${containerId} `) && NAME.test(name) ? name : null;
}

/** The instance or image in the title of Apptainer's starter: empty where it names none, null for another title. */
export function parseApptainerTitle(args: string): string | null {
  const match = APPTAINER_TITLE.exec(args);
  return match && (match[1] ?? match[2] ?? '');
}
