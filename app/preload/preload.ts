import { contextBridge, ipcRenderer } from 'electron';
import { type Bridge, CALL_CHANNEL, COMMAND_CHANNEL, type MenuCommand } from '../../shared/ipc';

const bridge: Bridge = {
  call: (name, input) => ipcRenderer.invoke(CALL_CHANNEL, name, input),
  // The listener never gets the event, which would hand the page `ipcRenderer` itself.
  onCommand: (listener) =>
    void ipcRenderer.on(COMMAND_CHANNEL, (_event, command: MenuCommand) => listener(command)),
};

contextBridge.exposeInMainWorld('rackwarden', bridge);
