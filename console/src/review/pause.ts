import { useEffect, useState } from 'react';

/** The seconds left of a pause that began when the view appeared. The server's began just before, so it ends first. */
export function usePause(seconds: number): number {
  const [passed, setPassed] = useState(0);
  useEffect(() => {
    const timer = passed < seconds ? setTimeout(() => setPassed(passed + 1), 1000) : undefined;
    return () => clearTimeout(timer);
  }, [passed, seconds]);
  return Math.max(0, seconds - passed);
}
