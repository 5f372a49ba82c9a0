import { useEffect, useRef, useState } from 'react';

/** This delay is longer than the gap in a double click, and shorter than the time needed to read anything. */
const SETTLING = 800;

/**
 * Returns false for a moment after mounting, so that a click or key press meant for the previous view cannot act on
 * this one.
 */
export function useSettled(): boolean {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLING);
    return () => clearTimeout(timer);
  }, []);
  return isSettled;
}

/**
 * Returns a function that reports whether the component is still mounted, for asynchronous work that may outlast it.
 */
export function useIsShown(): () => boolean {
  const isShown = useRef(true);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);
  return () => isShown.current;
}
