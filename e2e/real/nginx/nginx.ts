import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { waitFor } from '../../lab';
import { isListening, reservePort } from '../../lab/ports';

const NGINX = '/usr/sbin/nginx';
const MANUAL = join(import.meta.dirname, '../../../docs/share.md');

export const hasNginx = existsSync(NGINX);
export const passwordOf = (user: string) => `password of ${user}`;

/** Debian's nginx on loopback, with TLS and the manual's own example. `people` gives each one's groups. */
export async function startNginx(people: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'rackwarden-nginx-'));
  chmodSync(folder, 0o755);
  const [port, socket, passwords] = [await reservePort(), join(folder, 'proxy.sock'), join(folder, 'passwd')];
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem';
  execFileSync('openssl', `req -x509 ${key} -subj /CN=127.0.0.1 -out cert.pem`.split(' '), {
    cwd: folder,
    stdio: 'pipe',
  });
  const lines = Object.keys(people).map((user) => `${user}:{PLAIN}${passwordOf(user)}\n`);
  writeFileSync(passwords, lines.join(''));
  chmodSync(passwords, 0o644);
  const locations = /```nginx\n([^`]+)```/
    .exec(readFileSync(MANUAL, 'utf8'))![1]!
    .replaceAll('/run/rackwarden/proxy.sock', socket)
    .replace('/etc/nginx/rackwarden.passwd', passwords)
    .replace('$remote_user;', '$remote_user; proxy_set_header X-Remote-Groups $groups;');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; user www-data; pid ${folder}/pid; events {}
    http {
      access_log off;
      ${temporary.map((kind) => `${kind}_temp_path ${folder}/${kind};`).join(' ')}
      map $remote_user $groups { ${Object.entries(people)
        .map(([user, groups]) => `${user} "${groups}";`)
        .join(' ')} }
      server {
        listen 127.0.0.1:${port} ssl;
        ssl_certificate cert.pem;
        ssl_certificate_key key.pem;
        ${locations}
      }
    }`,
  );
  const child = spawn(NGINX, ['-p', folder, '-c', join(folder, 'nginx.conf'), '-e', 'stderr']);
  const exited = once(child, 'exit');
  let output = '';
  child.stderr.on('data', (chunk) => (output += chunk));
  await waitFor('nginx to listen', () => {
    if (child.exitCode !== null) throw new Error(`nginx ended:\n${output}`);
    return isListening(port);
  });
  return {
    origin: `https://127.0.0.1:${port}`,
    socket,
    async close() {
      child.kill();
      await exited;
      rmSync(folder, { recursive: true });
    },
  };
}
