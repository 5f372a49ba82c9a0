import { useGet } from '../api/queries.ts';
import { Field } from '../ui/forms.tsx';

export function Passphrase() {
  const { data } = useGet<{ isSet: boolean }>('/guard/passphrase');
  return (
    <>
      <Field label="Passphrase" name="passphrase" type="password" required />
      <p className="muted">
        {data?.isSet === false ? (
          <>
            None is set yet. Set one with <code>docket passphrase</code>.
          </>
        ) : (
          'Three wrong tries deny the action.'
        )}
      </p>
    </>
  );
}
