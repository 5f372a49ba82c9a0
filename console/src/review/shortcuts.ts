import { useEffect, useEffectEvent } from 'react';

const TEXT_INPUTS = 'textarea, select, input:not([type=checkbox])';
const REPEATABLE_KEYS = ['j', 'k'];

/**
 * Binds single-key shortcuts, which are ignored while a field has focus or a dialog is open. Only navigation keys
 * repeat when held down.
 */
export function useShortcuts(actions: Record<string, (() => void) | false | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
    const action = actions[key];
    if (!action || ctrlKey || metaKey || altKey || (repeat && !REPEATABLE_KEYS.includes(key))) return;
    if (document.querySelector('dialog[open]') || (target instanceof Element && target.matches(TEXT_INPUTS))) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}
