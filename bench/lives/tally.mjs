/** Counts the cases behind each figure. A figure is `{ label }`, with `unwanted` set if it should be near zero. */
export class Tally {
  #counts = new Map();
  #verbose;

  constructor(verbose) {
    this.#verbose = verbose;
  }

  /** Fixes the order in which the figures are printed. */
  declare(figures) {
    for (const figure of Object.values(figures)) this.#counts.set(figure, { matched: 0, total: 0 });
  }

  /** Records whether the figure's label was true for one case. Verbose mode prints each miss with its evidence. */
  record(figure, isTrue, subject, evidence) {
    const count = this.#counts.get(figure);
    count.total += 1;
    if (isTrue) count.matched += 1;
    const missed = figure.unwanted ? isTrue : !isTrue;
    if (missed) this.note(`MISS [${figure.label}] ${subject}`, evidence);
  }

  note(heading, detail) {
    if (this.#verbose) console.log(`${heading}\n${detail.trimEnd().replace(/^/gm, '    ')}`);
  }

  print(title) {
    console.log(title);
    for (const [{ label }, { matched, total }] of this.#counts) {
      const share = total === 0 ? '' : `${((100 * matched) / total).toFixed(1)}%`;
      console.log(`  ${label.padEnd(56)}${`${matched}/${total}`.padStart(8)}${share.padStart(8)}`);
    }
  }
}
