import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { recordLedgerPosition } from './api/live.ts';
import { basename } from './api/profile.ts';
import { queryClient } from './api/queries.ts';
import { AuthGate } from './shell/auth-gate.tsx';
import { signInByLink } from './shell/sign-in.ts';
import { Views } from './shell/views.tsx';
import './styles/index.css';

const linkError = await signInByLink();
await recordLedgerPosition();
// Reload when a sign-in link is pasted into an open console. Such a link changes only the fragment, so the browser
// would not reload by itself.
addEventListener('hashchange', () => location.hash.startsWith('#key=') && location.reload());

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <AuthGate linkError={linkError}>
      <BrowserRouter basename={basename} useTransitions={false}>
        <Views />
      </BrowserRouter>
    </AuthGate>
  </QueryClientProvider>,
);
