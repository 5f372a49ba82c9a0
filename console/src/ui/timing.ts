import { useEffect, useRef, useState } from 'react';

/** Longer than the gap in a double click, and shorter than the time that it takes to read anything. */
const SETTLING = 800;

/** False at first, so that a click or a key which was meant for the previous view cannot decide this one. */
export function useSettled(): boolean {
  const [isSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLING);
    return () => clearTimeout(timer);
  }, []);
  return isSettled;
}

/** Returns the function that says whether the view is still there, for work that may outlast it. */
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
