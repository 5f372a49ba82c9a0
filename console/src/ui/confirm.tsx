import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { PLAN, useChange } from '../api/queries.ts';
import { Dialog } from './dialog.tsx';
import { Button, type FieldReader, submitted } from './forms.tsx';
import { notify } from './notices.tsx';
import { Loading, Problem } from './states.tsx';
import { useSettled } from './timing.ts';

interface Props {
  title: string;
  verb: string;
  tone?: 'primary' | 'danger';
  /** Performs the action, and returns the notice to show. */
  act(field: FieldReader): Promise<string>;
  onClose(): void;
}

/** Shows a dialog that describes an action and asks for confirmation. */
export function Confirm({ children, ...props }: Props & { children: ReactNode }) {
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <Question {...props}>{children}</Question>
    </Dialog>
  );
}

interface PlanProps<Plan> extends Props {
  /** Asks the server for a dry run. */
  plan(): Promise<Plan>;
  isEmpty?(plan: Plan): boolean;
  children(plan: Plan): ReactNode;
}

/** Asks for confirmation of a plan that the server makes. The plan is fetched once, so that it cannot change just before a click. */
export function ConfirmPlan<Plan>({ plan, isEmpty, children, ...props }: PlanProps<Plan>) {
  const { data, error, refetch } = useQuery({ queryKey: [PLAN, useId()], queryFn: plan, gcTime: 0 });
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      {data !== undefined ? (
        <Question {...props} isIdle={isEmpty?.(data)}>
          {children(data)}
        </Question>
      ) : error ? (
        <Problem error={error} retry={refetch} />
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}

function Question({
  verb,
  tone = 'danger',
  act,
  onClose,
  isIdle,
  children,
}: Props & { isIdle?: boolean; children: ReactNode }) {
  const isSettled = useSettled();
  const change = useChange(async (field: FieldReader) => {
    notify(await act(field));
    onClose();
  });
  return (
    <form className="stack" onSubmit={submitted(change.mutate)}>
      {children}
      <Problem error={change.error} />
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" tone={tone} disabled={!isSettled || isIdle} busy={change.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
