/** Returns functions that corrupt the newest record of each kind with plain SQL, as a disk fault or an intruder would. */
export function damageTools(sql) {
  const text = (id) => sql(`update payloads set body = salt where id = (${id})`);
  const entryAt = async (seq) => {
    await sql('update ledger_entries set seal = peak where seq = ?', seq);
    return seq;
  };
  return {
    /** Damages the newest ledger entry of a type, and returns its number. */
    async entry(type) {
      const [{ seq }] = await sql('select max(seq) as seq from ledger_entries where type = ?', type);
      return entryAt(Number(seq));
    },
    message: () => text('select max(content_id) from messages'),
    sessionTitle: () => text('select max(title_id) from sessions'),
    task: () => text('select max(summary_id) from packets'),
    passage: () => text('select max(text_id) from document_passages'),
    callOutcome: () => text('select max(outcome_id) from model_calls'),
    async item() {
      const [{ state }] = await sql('select state from memory_revisions order by id desc limit 1');
      await text(JSON.parse(state).content);
    },
  };
}
