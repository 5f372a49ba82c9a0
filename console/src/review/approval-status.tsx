import { useGet } from '../api/queries.ts';
import type { Approval, Page } from '../api/types.ts';
import { Status } from '../ui/labels.tsx';

/**
 * Shows an approval's current status. It reads the list endpoint, because opening the approval itself would start its
 * pause.
 */
export function ApprovalStatus({ id }: { id: string }) {
  const status = useGet<Page<Approval>>('/approvals', { id, markDamaged: true }).data?.items[0]?.status;
  return status && <Status is={status} />;
}
