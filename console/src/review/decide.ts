import { post, route } from '../api/request.ts';
import type { ReviewEntry } from './waiting.ts';

export function decide(
  { kind, id }: Pick<ReviewEntry, 'kind' | 'id'>,
  isYes: boolean,
  passphrase?: string,
): Promise<unknown> {
  if (kind === 'commits') return post(route`/memory/commits/${id}/${isYes ? 'promote' : 'reject'}`);
  return isYes ? post(route`/approvals/${id}/approve`, { passphrase }) : post(route`/approvals/${id}/deny`);
}
