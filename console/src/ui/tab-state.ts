// This store lets drafts and streaming replies survive navigation. They stay in memory only, because their text has not
// been redacted.
import { useSyncExternalStore } from 'react';

const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * Works like useState, but the value is stored under a name and lasts as long as the tab. Setting it to undefined
 * deletes it.
 */
export function useTabState<Value>(name: string): [Value | undefined, (value: Value | undefined) => void] {
  const set = (value: Value | undefined) => {
    if (value === undefined) values.delete(name);
    else values.set(name, value);
    for (const listener of listeners) listener();
  };
  return [useSyncExternalStore(subscribe, () => values.get(name) as Value | undefined), set];
}

/** Keeps unsaved work between views, and makes the browser ask before a reload would lose it. */
export const useUnsavedState = <Value>(name: string) => useTabState<Value>(`unsaved ${name}`);

export const isUnsaved = (name: string): boolean => values.has(`unsaved ${name}`);

export const clearTabState = (): void => values.clear();

addEventListener('beforeunload', (event) => {
  if ([...values.keys()].some((name) => name.startsWith('unsaved '))) event.preventDefault();
});
