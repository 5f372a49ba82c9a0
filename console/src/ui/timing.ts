import { useEffect, useRef, useState } from 'react';

/** This delay is longer than the gap in a double click, and shorter than the time needed to read anything. */
const INPUT_DELAY_MS = 800;

/**
 * Returns false for a moment after mounting, so that a click or key press meant for the previous view cannot act on
 * this one.
 */
export function useAcceptsInput(): boolean {
  const [acceptsInput, setAcceptsInput] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setAcceptsInput(true), INPUT_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);
  return acceptsInput;
}

/**
 * Returns a function that reports whether the component is still mounted, for asynchronous work that may outlast it.
 */
export function useIsMounted(): () => boolean {
  const isMounted = useRef(true);
  useEffect(() => {
    isMounted.current = true;
    return () => {
      isMounted.current = false;
    };
  }, []);
  return () => isMounted.current;
}
