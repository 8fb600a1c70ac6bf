import { app, session } from 'electron';

const TO_COPY_A_LINK = 'clipboard-sanitized-write';

/** The page shows text from untrusted nodes, so it may go nowhere, open nothing and read nothing of this machine. */
export function lockDown(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
  session.defaultSession.setPermissionRequestHandler((_contents, permission, grant) =>
    grant(permission === TO_COPY_A_LINK),
  );
  session.defaultSession.setPermissionCheckHandler((_contents, permission) => permission === TO_COPY_A_LINK);
  // Its dictionaries would be the app's only download.
  session.defaultSession.setSpellCheckerLanguages([]);
}
