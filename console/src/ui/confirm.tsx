import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useId } from 'react';
import { PLAN, useChange } from '../api/queries.ts';
import { Dialog } from './dialog.tsx';
import { Button, type FieldReader, submitHandler } from './forms.tsx';
import { notify } from './notices.tsx';
import { ErrorMessage, Loading } from './states.tsx';
import { useAcceptsInput } from './timing.ts';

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
      <ConfirmForm {...props}>{children}</ConfirmForm>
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
        <ConfirmForm {...props} hasNothingToDo={isEmpty?.(data)}>
          {children(data)}
        </ConfirmForm>
      ) : error ? (
        <ErrorMessage error={error} retry={refetch} />
      ) : (
        <Loading />
      )}
    </Dialog>
  );
}

function ConfirmForm({
  verb,
  tone = 'danger',
  act,
  onClose,
  hasNothingToDo,
  children,
}: Props & { hasNothingToDo?: boolean; children: ReactNode }) {
  const acceptsInput = useAcceptsInput();
  const change = useChange(async (field: FieldReader) => {
    notify(await act(field));
    onClose();
  });
  return (
    <form className="stack" onSubmit={submitHandler(change.mutate)}>
      {children}
      <ErrorMessage error={change.error} />
      <div className="actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" tone={tone} disabled={!acceptsInput || hasNothingToDo} busy={change.isPending}>
          {verb}
        </Button>
      </div>
    </form>
  );
}
