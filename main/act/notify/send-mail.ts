import { messageOf } from '../../../shared/errors';
import type { MailSettings } from '../../config/policy/notify-settings';
import { DeliveryError, type Letter } from './channels';

function failureOf(error: unknown, password: string): DeliveryError {
  const { responseCode = 0, command } = error as { responseCode?: number; command?: string };
  if (command?.startsWith('AUTH'))
    return new DeliveryError(`the mail server refused the login with ${responseCode}`, 'channel');
  const cause = password === '' ? messageOf(error) : messageOf(error).replaceAll(password, '***');
  if (command !== 'RCPT TO' && command !== 'DATA') return new DeliveryError(cause, 'channel');
  return new DeliveryError(cause, responseCode >= 500 ? 'never' : 'later');
}

/** Sends plain text, so nothing in it is markup. Gives the addresses that were refused while others were not. */
export async function sendMail(
  { smtp, from, replyTo }: MailSettings,
  { id, to, subject, body }: Letter & { id: string; to: string[] },
  signal: AbortSignal,
): Promise<string[]> {
  const { createTransport } = await import('nodemailer');
  const { host, port, tls, user, pass } = smtp;
  const isLoopback = /^(?:localhost|127\.[\d.]+|::1)$/.test(host);
  const transport = createTransport({
    host,
    port,
    secure: tls,
    // A local server's certificate is seldom made out to this name. To any other, no password goes in the clear.
    ignoreTLS: isLoopback && user === '',
    requireTLS: !isLoopback && user !== '',
    auth: user === '' ? undefined : { user, pass },
    // A stuck server never closes its side, and that would keep a command from ending.
    socketCloseTimeout: 200,
  });
  try {
    const { rejected } = await transport.sendMail({
      from,
      replyTo,
      to,
      subject,
      text: `${body}\n`,
      // The same again if the sender died before it had the server's answer, so that mailboxes can drop the copy.
      messageId: `<${id}@${/@([^@>]+)>?$/.exec(from)?.[1]}>`,
      headers: { 'Auto-Submitted': 'auto-generated' },
      signal,
    });
    return rejected;
  } catch (error) {
    throw failureOf(error, pass);
  } finally {
    transport.close();
  }
}
