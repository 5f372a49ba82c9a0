// The package does not export these parts of the ranking, so the benchmarks bundle them from here.
export { o200k, openProject } from '../../src/base/index.ts';
export { projectOpener } from '../../src/code/open-project.ts';
export { parseQuery } from '../../src/code/query/query.ts';
export { readWording } from '../../src/code/query/wording.ts';
export { retrieve } from '../../src/code/ranking/retrieve.ts';
export { focusOfRanking } from '../../src/code/related/focus.ts';
export { rankTests } from '../../src/code/related/rank-tests.ts';
export { openDocket } from '../../src/index.ts';
