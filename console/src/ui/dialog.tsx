import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { annotate } from './annotate.tsx';
import { Icon } from './icon.tsx';

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing the dialog before it is removed returns the focus to the element that opened it.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <div className="card-head">
        <h2 id={heading}>{annotate(title)}</h2>
        <button type="button" className="icon-button" aria-label="Close" onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      <div className="stack padded">{children}</div>
    </dialog>
  );
}
