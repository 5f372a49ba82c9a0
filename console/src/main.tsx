import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { BrowserRouter } from 'react-router';
import { markLedger } from './api/live.ts';
import { basename } from './api/profile.ts';
import { queries } from './api/queries.ts';
import { Gate } from './shell/gate.tsx';
import { signInByLink } from './shell/sign-in.ts';
import { Views } from './shell/views.tsx';
import './styles/index.css';

const linkError = await signInByLink();
await markLedger();
// A link that is pasted into an open console changes only the fragment.
addEventListener('hashchange', () => location.hash.startsWith('#key=') && location.reload());

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Gate linkError={linkError}>
      <BrowserRouter basename={basename} useTransitions={false}>
        <Views />
      </BrowserRouter>
    </Gate>
  </QueryClientProvider>,
);
