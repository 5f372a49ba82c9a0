import { useLayoutEffect, useRef } from 'react';
import { Link, NavLink, Outlet, useLocation } from 'react-router';
import { useLiveUpdates, useRefreshFrom } from '../api/live.ts';
import { useWaiting } from '../review/waiting.ts';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';
import { Notices, warn } from '../ui/notices.tsx';
import { ErrorMessage } from '../ui/states.tsx';
import { type Ability, useMe } from './me.ts';
import { ProfileSwitcher } from './profile-switcher.tsx';
import { signOut } from './sign-in.ts';
import { ThemeSwitch } from './theme.tsx';

const PAGES: [path: string, label: string, icon: IconName, needs?: Ability][] = [
  ['/', 'Overview', 'overview'],
  ['/packets', 'Packets', 'packet'],
  ['/memory', 'Memory', 'memory'],
  ['/documents', 'Documents', 'document'],
  ['/review', 'Review', 'review'],
  ['/sessions', 'Sessions', 'session'],
  ['/activity', 'Activity', 'activity', 'canInspect'],
  ['/cost', 'Cost', 'cost', 'canInspect'],
  ['/admin', 'Administration', 'key', 'canSeeAdministration'],
];

export function AppLayout() {
  const isLive = useLiveUpdates();
  const me = useMe();
  const { count, nextExpiry } = useWaiting();
  useRefreshFrom(nextExpiry);
  const leave = () => signOut().catch(({ message }: Error) => warn(`You are still signed in. ${message}.`));
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const previousPath = useRef(pathname);
  const pages = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    // On a phone the navigation bar is wider than the screen, so the current page's link is scrolled into view.
    pages.current?.scrollTo({
      left: (pages.current.querySelector<HTMLElement>('[aria-current]')?.offsetLeft ?? 0) - innerWidth / 2,
    });
    if (previousPath.current === pathname) return;
    previousPath.current = pathname;
    scrollTo(0, 0);
    // Focus moves to the main area if the clicked link no longer exists. Otherwise keyboard focus would restart at the
    // top of the page.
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
        <nav ref={pages} aria-label="Pages" className="pages">
          {PAGES.filter(([, , , needs]) => !needs || me[needs]).map(([path, label, icon]) => (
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
          <button type="button" className="icon-button" onClick={leave} aria-label="Sign out" title="Sign out">
            <Icon name="leave" />
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1} className="content">
        {!isLive && (
          <p className="callout warning" role="alert">
            The server is not responding, so this may be out of date. It catches up when the server is back.
          </p>
        )}
        <ErrorBoundary
          resetKey={pathname}
          fallback={(error) => <ErrorMessage error={error} retry={() => location.reload()} />}
        >
          <Outlet />
        </ErrorBoundary>
      </main>
      <Notices />
    </div>
  );
}
