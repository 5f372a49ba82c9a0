import { useEffect, useRef } from 'react';
import { Link, NavLink, Outlet, useLocation } from 'react-router';
import { useLiveUpdates } from '../api/live.ts';
import { useWaiting } from '../review/waiting.ts';
import { Icon, type IconName } from '../ui/icon.tsx';
import { Notices } from '../ui/notices.tsx';
import { Boundary } from './boundary.tsx';
import { signOut } from './gate.tsx';
import { ProfileSwitcher } from './profile-switcher.tsx';
import { ThemeSwitch } from './theme.tsx';

const PAGES: [path: string, label: string, icon: IconName][] = [
  ['/', 'Overview', 'overview'],
  ['/packets', 'Packets', 'packet'],
  ['/memory', 'Memory', 'memory'],
  ['/review', 'Review', 'review'],
  ['/sessions', 'Sessions', 'session'],
  ['/activity', 'Activity', 'activity'],
];

export function Frame() {
  const isLive = useLiveUpdates();
  const { count } = useWaiting();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    scrollTo(0, 0);
    // The link that was followed may be gone, and the keyboard would start again from the top.
    if (document.activeElement === document.body) main.current?.focus({ preventScroll: true });
  }, [pathname]);

  return (
    <div className="frame">
      <header className="side">
        <button type="button" className="skip button" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <Link to="/" className="brand">
          <img src="/icon.svg" alt="" width={26} height={26} />
          Docket <small>War Room</small>
        </Link>
        <ProfileSwitcher />
        <nav aria-label="Pages" className="pages">
          {PAGES.map(([path, label, icon]) => (
            <NavLink key={path} to={path} end={path === '/'}>
              <Icon name={icon} />
              {label}
              {path === '/review' && count && <span className="count urgent">{count}</span>}
            </NavLink>
          ))}
        </nav>
        <div className="side-foot">
          <span className={isLive ? 'live' : 'live lost'}>{isLive ? 'Live' : 'Offline'}</span>
          <ThemeSwitch />
          <button type="button" className="icon-button" onClick={signOut} aria-label="Sign out" title="Sign out">
            <Icon name="leave" />
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} className="content">
        {!isLive && (
          <p className="callout warning" role="alert">
            The server does not answer, so this may be out of date. It catches up when the server is back.
          </p>
        )}
        <Boundary place={pathname}>
          <Outlet />
        </Boundary>
      </main>
      <Notices />
    </div>
  );
}
