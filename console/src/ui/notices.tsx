import { useEffect, useState } from 'react';
import { annotate } from './annotate.tsx';
import { Icon } from './icon.tsx';

const NOTICE_MS = 6000;

interface Notice {
  text: string;
  isWarning?: boolean;
}

let show: ((notice: Notice) => void) | undefined;

/**
 * Shows a brief confirmation, for a change whose dialog or view is about to close. Errors are shown next to their cause
 * instead.
 */
export const notify = (text: string): void => show?.({ text });

/** Shows a brief warning, for a failure that has no place of its own on the page. */
export const warn = (text: string): void => show?.({ text, isWarning: true });

export function Notices() {
  const [notice, setNotice] = useState<Notice>();
  useEffect(() => {
    show = setNotice;
    const timer = notice && setTimeout(() => setNotice(undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div className="notices" role="status">
      {notice && (
        <p className={notice.isWarning ? 'warning' : undefined}>
          <Icon name={notice.isWarning ? 'flag' : 'check'} />
          <span>{annotate(notice.text)}</span>
        </p>
      )}
    </div>
  );
}
