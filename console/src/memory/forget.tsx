import { ErasurePlan, erase, PermanentWarning } from '../admin/erase.tsx';
import { post } from '../api/request.ts';
import type { Fact, Forgotten } from '../api/types.ts';
import { annotate } from '../ui/annotate.tsx';
import { ConfirmPlan } from '../ui/confirm.tsx';
import { firstLine, plural } from '../ui/format.ts';
import { Checkbox, type FieldReader } from '../ui/forms.tsx';
import { Row } from '../ui/layout.tsx';
import { Rows } from '../ui/lists.tsx';

/**
 * Erases a fact and its earlier versions. It also offers to erase the source messages, which a model could otherwise
 * still recall.
 */
export function ForgetFact({ fact, onClose }: { fact: Fact; onClose(): void }) {
  const items = Map.groupBy([fact, ...fact.earlier], ({ id }) => id);
  const targets = [
    ...[...items].map(([id, [latest]]) => ({ kind: 'item' as const, id, text: latest?.content ?? '' })),
    ...fact.messages.map(({ id, excerpt }) => ({ kind: 'message' as const, id, text: excerpt })),
  ];
  const plan = () =>
    Promise.all(
      targets.map(async (target) => ({ ...target, plan: await erase(target.kind, target.id, { dryRun: true }) })),
    );
  const act = async (field: FieldReader) => {
    // The fact itself is erased last, so that its card is still there for a retry if a step fails.
    for (const { kind, id } of targets.toReversed()) if (kind === 'item' || field(id)) await erase(kind, id);
    return 'Forgotten.';
  };
  return (
    <ConfirmPlan title="Forget a fact" verb="Forget permanently" plan={plan} act={act} onClose={onClose}>
      {(plans) => (
        <>
          {plans.map(({ kind, id, text, plan }) => {
            const others = plan.items.filter((item) => !items.has(item)).length;
            return (
              <div key={id} className="inset">
                <strong>{annotate(firstLine(text))}</strong>
                {kind === 'message' && (
                  <Checkbox
                    label="Also erase this message, which a model could otherwise recall"
                    name={id}
                    defaultChecked={others === 0}
                  />
                )}
                <ErasurePlan plan={plan} />
                {others > 0 && <p>That includes {plural(others, 'other item')} that came from it.</p>}
              </div>
            );
          })}
          <PermanentWarning />
        </>
      )}
    </ConfirmPlan>
  );
}

export function ForgetSubject({ about, onClose }: { about: string; onClose(): void }) {
  const forget = (dryRun: boolean) => post<Forgotten>('/memory/forget', { about, dryRun });
  const tally = ({ items, messages }: Forgotten) =>
    `${plural(items.length, 'item')} and ${plural(messages.length, 'message')}`;
  return (
    <ConfirmPlan
      title={`Forget “${about}”`}
      verb="Forget permanently"
      plan={() => forget(true)}
      act={async () => `Erased ${tally(await forget(false))}.`}
      onClose={onClose}
    >
      {(plan) => {
        const notErased = [
          ...plan.blocks.map((name) => `the block ${name}`),
          ...plan.documents.map(({ name }) => `the document ${name}`),
        ];
        return (
          <>
            <p>This erases {tally(plan)}, and every packet, run and draft that has these words.</p>
            {plan.matches.length > 0 && (
              <div className="card">
                <Rows of={plan.matches}>{({ id, text }) => <Row key={id} title={text} />}</Rows>
              </div>
            )}
            {notErased.length > 0 && (
              <p>It also appears in {annotate(notErased.join(', '))}, which you must edit or erase yourself.</p>
            )}
            <PermanentWarning />
          </>
        );
      }}
    </ConfirmPlan>
  );
}
