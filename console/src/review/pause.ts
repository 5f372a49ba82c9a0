import { useEffect, useState } from 'react';

/**
 * Counts down the seconds of an approval's pause from when the component mounted. The server's pause started slightly
 * earlier, so it always ends first.
 */
export function usePause(seconds: number): number {
  const [passed, setPassed] = useState(0);
  useEffect(() => {
    const timer = passed < seconds ? setTimeout(() => setPassed(passed + 1), 1000) : undefined;
    return () => clearTimeout(timer);
  }, [passed, seconds]);
  return Math.max(0, seconds - passed);
}
