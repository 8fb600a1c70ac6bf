import { Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '../../shared/ipc';

export function installMenu(run: (command: MenuCommand) => void): void {
  function item(label: string, command: MenuCommand, accelerator?: string): MenuItemConstructorOptions {
    return { id: command, label, accelerator, click: () => run(command) };
  }
  const separator = { type: 'separator' } as const;
  const mac = process.platform === 'darwin';
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      ...(mac ? [{ role: 'appMenu' } as const] : []),
      {
        label: '&File',
        submenu: [
          item('Open Cluster…', 'cluster.open', 'CmdOrCtrl+O'),
          item('Close Cluster', 'cluster.close'),
          separator,
          item('Export Table as CSV…', 'table.export-csv', 'CmdOrCtrl+E'),
          separator,
          { role: mac ? 'close' : 'quit' },
        ],
      },
      { role: 'editMenu' },
      {
        label: '&View',
        submenu: [
          item('Command Palette…', 'palette'),
          item('Light or Dark', 'theme.toggle'),
          separator,
          { role: 'reload' },
          { role: 'resetZoom' },
          { role: 'zoomIn' },
          { role: 'zoomOut' },
          separator,
          { role: 'togglefullscreen' },
        ],
      },
      {
        label: '&Go',
        submenu: [
          item('Back', 'back', mac ? 'Cmd+[' : 'Alt+Left'),
          item('Forward', 'forward', mac ? 'Cmd+]' : 'Alt+Right'),
          item('Copy Link', 'link.copy', 'CmdOrCtrl+L'),
          separator,
          item('Overview', 'go.overview', 'CmdOrCtrl+1'),
          item('Rogues', 'go.rogues', 'CmdOrCtrl+2'),
          item('Nodes', 'go.nodes', 'CmdOrCtrl+3'),
          item('Search', 'go.search', 'CmdOrCtrl+4'),
          item('Dashboard', 'go.dashboard', 'CmdOrCtrl+5'),
          item('Policy', 'go.policy'),
          item('Audit Log', 'go.audit'),
          item('Doctor', 'go.doctor'),
        ],
      },
      { role: 'help', submenu: [item('Keyboard Shortcuts', 'help'), { role: 'about' }] },
    ]),
  );
}
