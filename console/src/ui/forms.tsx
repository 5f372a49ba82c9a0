import type { ComponentProps, SubmitEvent } from 'react';

export type FieldReader = (name: string) => string;

/** Creates a submit handler that calls `handle` with a function for reading the form's fields. */
export const submitHandler = (handle: (field: FieldReader) => void) => (event: SubmitEvent<HTMLFormElement>) => {
  event.preventDefault();
  const data = new FormData(event.currentTarget);
  handle((name) => String(data.get(name) ?? ''));
};

interface ButtonProps extends ComponentProps<'button'> {
  tone?: 'primary' | 'danger';
  busy?: boolean;
  shortcut?: string;
}

/** Renders a button. While busy it ignores clicks but is not disabled, because a disabled button loses the focus. */
export const Button = ({ tone, busy, shortcut, children, onClick, ...rest }: ButtonProps) => (
  <button
    type="button"
    className={`button ${tone ?? ''}`}
    aria-busy={busy}
    aria-disabled={busy}
    aria-keyshortcuts={shortcut}
    onClick={busy ? (event) => event.preventDefault() : onClick}
    {...rest}
  >
    {children}
    {shortcut && (
      <span className="key" aria-hidden="true">
        {shortcut}
      </span>
    )}
  </button>
);

export const Field = ({ label, grow, ...input }: { label: string; grow?: boolean } & ComponentProps<'input'>) => (
  <label className={grow ? 'field grow' : 'field'}>
    <span>{label}</span>
    <input autoComplete="off" {...input} />
  </label>
);

export const TextArea = ({ label, ...input }: { label: string } & ComponentProps<'textarea'>) => (
  <label className="field">
    <span>{label}</span>
    <textarea {...input} />
  </label>
);

interface SelectProps extends ComponentProps<'select'> {
  label: string;
  options: readonly (readonly [value: string, label: string])[];
}

export const Select = ({ label, options, ...input }: SelectProps) => (
  <label className="field">
    <span>{label}</span>
    <select {...input}>
      {options.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  </label>
);

export const Checkbox = ({ label, ...input }: { label: string } & ComponentProps<'input'>) => (
  <label className="choice">
    <input type="checkbox" {...input} /> {label}
  </label>
);
