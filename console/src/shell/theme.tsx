import { useState } from 'react';
import { Icon } from '../ui/icon.tsx';

const STORAGE_KEY = 'docket-theme';
const root = document.documentElement;

// Storage errors are ignored, because a browser may block localStorage. The chosen theme then lasts only until the page
// is reloaded.
function withStorage<Result>(work: (storage: Storage) => Result): Result | undefined {
  try {
    return work(localStorage);
  } catch {
    return undefined;
  }
}

root.dataset.theme = withStorage((storage) => storage.getItem(STORAGE_KEY)) ?? '';

const isDark = () =>
  root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;

export function ThemeSwitch() {
  const [dark, setDark] = useState(isDark);
  const toggle = () => {
    const theme = isDark() ? 'light' : 'dark';
    root.dataset.theme = theme;
    withStorage((storage) => storage.setItem(STORAGE_KEY, theme));
    setDark(isDark());
  };
  const label = dark ? 'Use the light theme' : 'Use the dark theme';
  return (
    <button type="button" className="icon-button" onClick={toggle} aria-label={label} title={label}>
      <Icon name={dark ? 'sun' : 'moon'} />
    </button>
  );
}
