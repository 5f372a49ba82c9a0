import { useState } from 'react';
import { useNavigate } from 'react-router';
import { route } from '../api/request.ts';
import { shortId } from './format.ts';
import { Button } from './forms.tsx';
import { useUrlState } from './url-state.ts';

interface PickedRow {
  id: string;
  createdAt: string;
}

/**
 * Lets the user tick two rows of a list, even on different pages, and open a comparison from the older to the newer.
 */
export function useComparePicker(list: string) {
  const { pick } = useUrlState().values;
  const [picked, setPicked] = useState<PickedRow[]>(pick ? [{ id: pick, createdAt: '' }] : []);
  const navigate = useNavigate();
  const [from, to] = picked.toSorted((a, b) => a.createdAt.localeCompare(b.createdAt));
  return {
    checkbox(choice: PickedRow) {
      const others = picked.filter(({ id }) => id !== choice.id);
      return (
        <input
          type="checkbox"
          aria-label={`Compare ${shortId(choice.id)}`}
          checked={others.length < picked.length}
          onChange={({ target }) => setPicked(target.checked ? [...others.slice(-1), choice] : others)}
        />
      );
    },
    button: (
      <Button disabled={!to} onClick={() => from && to && navigate(list + route`/${from.id}/diff/${to.id}`)}>
        {to ? 'Compare the two' : from ? `Tick another to compare with ${shortId(from.id)}` : 'Tick two to compare'}
      </Button>
    ),
  };
}
