import { readdirSync, readFileSync } from 'node:fs';
import { type LabNode, reservePort, waitFor } from '../../lab';
import { isListening } from '../../lab/ports';

const MAILBOXES = '/tmp/mailboxes';

/** Its one router delivers to files, so it cannot relay, and it looks up no name. */
const configOf = (port: number, tlsPort: number) => `
primary_hostname = mail.lab.test
local_interfaces = 127.0.0.1
daemon_smtp_ports = ${port} : ${tlsPort}
tls_on_connect_ports = ${tlsPort}
tls_certificate = /tmp/cert.pem
tls_privatekey = /tmp/key.pem
spool_directory = /tmp/spool
log_file_path = /tmp/spool/%slog
pid_file_path = /tmp/exim.pid
keep_environment =
acl_smtp_rcpt = recipient
begin acl
recipient:
  deny condition = \${if def:tls_in_cipher}
       !authenticated = *
  accept domains = lab.test
         local_parts = u2001 : u2002 : second : admins
  deny message = no such mailbox
begin authenticators
plain:
  driver = plaintext
  public_name = PLAIN
  server_condition = \${if eq{$auth3}{right/word}}
begin routers
local:
  driver = accept
  transport = mailbox
begin transports
mailbox:
  driver = appendfile
  directory = ${MAILBOXES}
  maildir_format
  envelope_to_add
  user = Debian-exim
`;

export interface Mail {
  headers: Record<string, string>;
  body: string;
}

function fromQuotedPrintable(text: string): string {
  return decodeURIComponent(
    text
      .replaceAll('=\n', '')
      .replaceAll('%', '%25')
      .replace(/=([\dA-F]{2})/g, '%$1'),
  );
}

function parse(text: string): Mail {
  const end = text.indexOf('\n\n');
  const lines = text.slice(0, end).replace(/\n\s+/g, ' ').split('\n');
  const headers = Object.fromEntries(
    lines.map((line) => [line.replace(/:.*/, '').toLowerCase(), line.replace(/^.*?: /, '')]),
  );
  const body = text.slice(end + 2);
  return {
    headers,
    body: headers['content-transfer-encoding'] === '7bit' ? body : fromQuotedPrintable(body),
  };
}

/** Debian's Exim on a lab node, listening on loopback. */
export async function prepareExim(node: LabNode) {
  const [port, tlsPort] = [await reservePort(), await reservePort()];
  await node.run(`cat >/etc/exim4/exim4.conf <<'END'${configOf(port, tlsPort)}END
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail \\
      -addext subjectAltName=IP:127.0.0.1 -out /tmp/cert.pem -keyout /tmp/key.pem
    chown Debian-exim /tmp/key.pem
    install -d -o Debian-exim /tmp/spool ${MAILBOXES} ${MAILBOXES}/new`);
  let pid = 0;
  return {
    url: `smtp://127.0.0.1:${port}`,
    tlsUrl: (password: string) => `smtps://hpc:${password}@127.0.0.1:${tlsPort}`,
    certificate: await node.run('cat /tmp/cert.pem'),
    async start() {
      pid = await node.daemon('exec /usr/sbin/exim4 -bdf');
      await waitFor('Exim to listen', () => isListening(port));
    },
    signal: (name: 'KILL' | 'STOP') => node.run(`kill -${name} ${pid}`),
    mailFor: (mailbox: string): Mail[] =>
      readdirSync(node.path(`${MAILBOXES}/new`))
        .map((name) => parse(readFileSync(node.path(`${MAILBOXES}/new/${name}`), 'utf8')))
        .filter(({ headers }) => headers['envelope-to'] === `${mailbox}@lab.test`),
  };
}
