import { createInterface } from 'node:readline';
import { PassThrough, Writable } from 'node:stream';
import { deflateSync } from 'node:zlib';
import { lastLine } from '../failures';
import { spawnTethered, type TetheredProcess } from '../tethered-process';
import type { Shell } from '../transport';
import findPython from './find-python.sh?raw';
import gatewaySource from './gateway.py?raw';
import relaySource from './relay.py?raw';
import rootSource from './root.py?raw';

/** The tree cannot be asked to slow down, so a shell whose output piles up is ended. */
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
const STATUS_MEANINGS: Record<number, TreeEnding> = { [-1]: 'gateway-lost', [-2]: 'no-route' };

type TreeEnding = number | 'gateway-lost' | 'no-route' | 'bridge-ended' | 'closed';
type BridgeEvent = { id: number; stream: 'stdout' | 'stderr'; data: string } | { id: number; status: number };

export interface TreeShell extends Omit<Shell, 'exited'> {
  stdout: PassThrough;
  stderr: PassThrough;
  ended: Promise<TreeEnding>;
  /** The end of what it wrote to stderr, where ssh and the gateways also say what went wrong. */
  said: string;
  end(how: TreeEnding): void;
}

/** One word that any login shell passes on, so that nothing has to be copied to a gateway. */
function gatewayCommand(): string {
  const python = process.env['CLUSTERSHELL_GW_PYTHON_EXECUTABLE'] ?? 'python3';
  const packed = deflateSync(`${relaySource}\n${gatewaySource}`).toString('base64');
  return `exec ${python} -Bu -c 'import base64,zlib;exec(zlib.decompress(base64.b64decode("${packed}")))'`;
}

/** The root of the ClusterShell tree: one local Python process that carries every shell. */
export class Bridge {
  /** Why it has ended; null while it runs. */
  failure: string | null = null;
  private readonly python: TetheredProcess;
  private readonly shells = new Map<number, TreeShell>();
  private lastId = 0;

  constructor(topologyFile: string | undefined, sshConfig: string | undefined) {
    const source = `${relaySource}\n${rootSource}`;
    const options = [gatewayCommand(), topologyFile ?? '', ...(sshConfig ? ['-F', sshConfig] : [])];
    this.python = spawnTethered(['sh', '-c', findPython, 'rackwarden', '-B', '-c', source, ...options]);
    let said = '';
    this.python.stderr.on('data', (chunk: Buffer) => (said = `${said}${chunk.toString()}`.slice(-4096)));
    createInterface({ input: this.python.stdout })
      .on('error', () => {})
      .on('line', (line) => {
        try {
          this.receive(JSON.parse(line) as BridgeEvent);
        } catch {
          this.python.kill();
        }
      });
    void this.python.exited.then(() => {
      this.failure = lastLine(said) || 'ClusterShell ended';
      for (const shell of this.shells.values()) shell.end('bridge-ended');
    });
  }

  /** Runs `ssh` with these arguments on the last gateway before the node. */
  open(node: string, sshArguments: string[]): TreeShell {
    const id = ++this.lastId;
    const send = (request: object): void => {
      if (this.shells.has(id)) this.python.stdin.write(`${JSON.stringify({ id, ...request })}\n`);
    };
    let settle = (_how: TreeEnding): void => {};
    const shell: TreeShell = {
      stdin: new Writable({
        write(chunk: Buffer, _encoding, done) {
          if (chunk.length > 0) send({ data: chunk.toString('base64') });
          done();
        },
        final(done) {
          send({});
          done();
        },
      }).on('error', () => {}),
      stdout: new PassThrough(),
      stderr: new PassThrough(),
      said: '',
      ended: new Promise((resolve) => (settle = resolve)),
      end: (how) => {
        this.shells.delete(id);
        shell.stdout.end();
        shell.stderr.end();
        settle(how);
      },
      close() {
        send({ data: '' });
        shell.end('closed');
        shell.stdout.resume();
        shell.stderr.resume();
      },
    };
    this.shells.set(id, shell);
    send({ node, arguments: sshArguments });
    return shell;
  }

  close(): void {
    for (const shell of this.shells.values()) shell.end('closed');
    this.python.close();
  }

  private receive(event: BridgeEvent): void {
    const shell = this.shells.get(event.id);
    if (!shell) return;
    if ('status' in event) return shell.end(STATUS_MEANINGS[event.status] ?? event.status);
    const data = Buffer.from(event.data, 'base64');
    if (event.stream === 'stderr') shell.said = `${shell.said}${data.toString()}`.slice(-4096);
    shell[event.stream].write(data);
    if (shell[event.stream].writableLength > MAX_UNREAD_BYTES) shell.close();
  }
}
