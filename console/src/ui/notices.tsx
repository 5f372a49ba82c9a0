import { useEffect, useState } from 'react';
import { Icon } from './icon.tsx';

const SHOWN_FOR = 6000;

let show: ((notice: { text: string }) => void) | undefined;

/** Confirms a change whose own view is about to go. Errors stay beside their cause instead. */
export const notify = (text: string): void => show?.({ text });

export function Notices() {
  const [notice, setNotice] = useState<{ text: string }>();
  useEffect(() => {
    show = setNotice;
    const timer = notice && setTimeout(() => setNotice(undefined), SHOWN_FOR);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div className="notices" role="status">
      {notice && (
        <p>
          <Icon name="check" />
          {notice.text}
        </p>
      )}
    </div>
  );
}
