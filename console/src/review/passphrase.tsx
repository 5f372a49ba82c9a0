import { Link } from 'react-router';
import { useGet } from '../api/queries.ts';
import { Field } from '../ui/forms.tsx';

export function Passphrase({ isForGrant = false }) {
  const { data } = useGet<{ isSet: boolean }>('/guard/passphrase');
  return (
    <>
      <Field label="Passphrase" name="passphrase" type="password" required />
      <p className="muted">
        {data?.isSet === false ? (
          <>
            None is set yet. Set one under <Link to="/admin/grants">Grants</Link>.
          </>
        ) : (
          !isForGrant && 'After three wrong attempts, the action is denied.'
        )}
      </p>
    </>
  );
}
