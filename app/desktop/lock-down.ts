import { app, session } from 'electron';

/** The page shows text from untrusted nodes, so it may go nowhere, open nothing and ask for nothing. */
export function lockDown(): void {
  app.on('web-contents-created', (_event, contents) => {
    contents.on('will-frame-navigate', (event) => event.preventDefault());
    contents.on('will-attach-webview', (event) => event.preventDefault());
    contents.setWindowOpenHandler(() => ({ action: 'deny' }));
  });
  session.defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  session.defaultSession.setPermissionCheckHandler(() => false);
  // Its dictionaries would be the app's only download.
  session.defaultSession.setSpellCheckerLanguages([]);
}
