import { type ReactNode, useEffect, useRef } from 'react';
import { capitalised, inWords } from './format.ts';
import { Button, Field, Select, submitHandler } from './forms.tsx';
import { useUrlState } from './url-state.ts';

interface Filter {
  label: string;
  type?: 'date' | 'search';
  /** The options of a drop-down filter. The first one means that the filter is not set. */
  options?: readonly [none: string, ...words: string[]];
}

interface Props {
  fields: Record<string, Filter>;
  verb?: string;
  children?: ReactNode;
}

/**
 * Shows a form whose fields are stored in the URL. It applies on Enter and not on each keystroke, because every read by
 * an auditor is recorded.
 */
export function Filters({ fields, verb = 'Filter', children }: Props) {
  const { values, filterBy } = useUrlState();
  const form = useRef<HTMLFormElement>(null);
  const mapFields = (read: (name: string) => string) =>
    Object.fromEntries(Object.keys(fields).map((name) => [name, read(name).trim()]));
  const applied = JSON.stringify(mapFields((name) => values[name] ?? ''));
  // Links and the Back button also change the URL, so the fields are updated from it.
  useEffect(() => {
    for (const [name, value] of Object.entries<string>(JSON.parse(applied)))
      Object.assign(form.current?.elements.namedItem(name) ?? {}, { value });
  }, [applied]);
  return (
    <form ref={form} className="toolbar" onSubmit={submitHandler((field) => filterBy(mapFields(field)))}>
      {Object.entries(fields).map(([name, { label, type, options }]) =>
        options ? (
          <Select
            key={name}
            name={name}
            label={label}
            options={options.map((word, index) => [index === 0 ? '' : word, capitalised(inWords(word))])}
            onChange={() => form.current?.requestSubmit()}
          />
        ) : (
          <Field key={name} name={name} label={label} type={type} grow={type === 'search'} />
        ),
      )}
      {Object.values(fields).some(({ options }) => !options) && <Button type="submit">{verb}</Button>}
      {Object.keys(fields).some((name) => values[name]) && (
        <Button onClick={() => filterBy(mapFields(() => ''))}>Clear</Button>
      )}
      {children && <div className="actions">{children}</div>}
    </form>
  );
}
