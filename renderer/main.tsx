import './client/without-eval';
import './styles/base.css';
import './styles/phone.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { HashRouter } from 'react-router';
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
      <HashRouter useTransitions={false}>
        <App />
      </HashRouter>
    </QueryClientProvider>
  </StrictMode>,
);
