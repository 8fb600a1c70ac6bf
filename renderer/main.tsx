import './client/without-eval';
import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { bridge } from './client/bridge';
import { queryClient } from './client/query-client';
import { App } from './shell/app';
import { isDialogOpen, listenForKeys } from './shell/keyboard';
import { runCommand } from './state/commands';

listenForKeys();
bridge.onCommand((command) => isDialogOpen() || runCommand(command));

createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
