import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { protocol } from 'electron';
import { CONTENT_SECURITY_POLICY } from '../../shared/content-security-policy';

const SCHEME = 'rackwarden';
export const PAGE_URL = `${SCHEME}://console/index.html`;

const PAGE_FOLDER = join(import.meta.dirname, '../renderer');
const CONTENT_TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.woff2': 'font/woff2',
};

/** Must be called before the app is ready. */
export function declareScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }]);
}

export function servePage(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    // The URL parser has resolved every `..`, and nothing is decoded after it, so the path stays in the folder.
    const file = join(PAGE_FOLDER, new URL(url).pathname);
    const type = CONTENT_TYPES[extname(file)];
    const body = await readFile(file).catch(() => null);
    if (type === undefined || body === null) return new Response(null, { status: 404 });
    return new Response(body, {
      headers: {
        'Content-Type': type,
        'Content-Security-Policy': CONTENT_SECURITY_POLICY,
        'X-Content-Type-Options': 'nosniff',
      },
    });
  });
}
