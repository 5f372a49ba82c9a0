import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addDocs } from './add-docs.ts';
import { canDocument, findUndocumented } from './find-undocumented.ts';
import { hazardIn } from './hazards.ts';

async function documented(path, text, doc = 'Does it.') {
  const targets = await findUndocumented(path, text);
  return addDocs(
    path,
    text,
    targets.map((target) => ({ target, doc })),
  );
}

/** A line that starts with + is one that documenting must add. */
const SAMPLES = {
  'a.ts': [
    'Client Client.send Client.size Client.close over run Shape Shape.area Tools.help first default',
    `/** Copyright Someone. */

+/** Does it. */
@sealed
export class Client {
+  /** Does it. */
  @retry(3)
  // Why.
  send() { const local = () => 1; function inner() {} }
+  /** Does it. */
  get size() { return 1 }
  set size(value) {}
+  /** Does it. */
  close = () => {};
  @logged /** Has one. */ open() {}
}
+/** Does it. */
export function over(a: string): void
export function over(a: unknown) {}
function known(a: string): void
/** Has one. */
function known(a: unknown) {}
// A remark.
+/** Does it. */
// @ts-expect-error
export const run = (async () => {}) as Runner
const options = { onEnd() {}, onStart: () => {} }
+/** Does it. */
interface Shape {
+  /** Does it. */
  area(): number
}
namespace Tools {
+  /** Does it. */
  export function help() {}
}
+/** Does it. */
function first() {} function second() {}
+/** Does it. */
export default () => {}
`,
  ],
  'a.jsx': [
    'Page Cart.add load One',
    `/** @jsx h */
+/** Does it. */
const Page = () => <p>é🙂</p>;
+/** Does it. */
Cart.prototype.add = function () {};
+/** Does it. */
exports.load = () => {};
window.onload = () => {};
+/** Does it. */
class One { line() {} }
`,
  ],
  'a.py': [
    'Client Client.size Client.send greet typed',
    `class Client(Base):  # why
+    """Does it."""
+
    @property
    def size(self):
+        """Does it."""
        # A remark.
        def local():
            pass
    @size.setter
    def size(self, value):
        pass
    @overload
    def send(self, a: int):
        ...
    async def send(
        self, a
    ):
+        """Does it."""
        pass
def short(): pass
def joined(): \\
    pass
def known():
    # A remark.
    r'Has one.'
if WINDOWS:
\tdef greet():
+\t\t"""Does it."""
\t\tf"no {doc}"
def typed(a):
    # type: (int) -> None
+    """Does it."""
    pass`,
  ],
  'a.go': [
    'Cart Cart.Add Store Store.Get free',
    `package a

+// Cart does it.
type Cart[T any] struct{}

+// Add does it.
+//
//go:noinline
func (c *Cart[T]) Add() {}

// Known has one.
//go:noinline
func Known() {}

type (
+\t// Store does it.
\tStore interface {
+\t\t// Get does it.
\t\tGet()
\t}
)

var x = 1 // Of x.
+
+// free does it.
func free() {}
`,
  ],
  'A.java': [
    'Cart Cart.Cart Cart.add Cart.add Cart.Size Cart.Size.grow Cart.Line',
    `/* Licence. */
+/** Does it. */
@Entity
public class Cart {
+  /** Does it. */
  Cart() {}
+  /** Does it. */
  void add() { new Thread() { void local() {} }; }
+  /** Does it. */
  void add(int n) {}
  /** Has one. */
  @Test
  void known() {}
  @Override
  public String toString() { return ""; }
+  /** Does it. */
  enum Size {
    BIG;
+    /** Does it. */
    void grow() {}
  }
+  /** Does it. */
  record Line(int n) {}
}
`,
  ],
  'a.rs': [
    'Cart Cart.add Store Store.get inner.free',
    `//! The crate.
+/// Does it.
#[derive(Debug)]
pub struct Cart<T>(T);
impl<T> Cart<T> {
    //// No doc.
+    /// Does it.
    pub fn add(&self) { fn local() {} }
    #[inline]
    /// Has one.
    fn a() {}
    #[doc = "Has one."]
    fn b() {}
    /** Has one. */
    fn c() {}
}
+/// Does it.
trait Store {
+    /// Does it.
    fn get(&self);
}
impl Store for Cart<u8> {
    fn get(&self) {}
}
mod inner {
+    /// Does it.
    fn free() {}
}
`,
  ],
};

const undocumented = (sample) => sample.replace(/^\+.*\n/gm, '');

test.each(Object.entries(SAMPLES))('documents %s by its convention, once', async (path, [names, sample]) => {
  const found = await findUndocumented(path, undocumented(sample));
  expect(found.map(({ name }) => name).join(' ')).toBe(names);
  const result = await documented(path, undocumented(sample));
  expect(result).toBe(sample.replace(/^\+/gm, ''));
  expect(await findUndocumented(path, result)).toEqual([]);
});

test('the range of a definition includes its decorators and overloads', async () => {
  const found = await findUndocumented('a.ts', undocumented(SAMPLES['a.ts'][1]));
  expect(found[1]).toEqual({ name: 'Client.send', kind: 'method', startLine: 5, endLine: 7, language: 'ts' });
  expect(found[4]).toMatchObject({ name: 'over', kind: 'function', startLine: 13, endLine: 14 });
});

test.each([
  ['a.ts', 'function f() {}', 'Skips a/**/b.', '/** Skips a/**\\/b. */'],
  ['a.py', 'def f():\n  pass', 'Matches \\d.', 'r"""Matches \\d."""'],
  ['a.py', 'def f():\n  pass', 'Has """ and \\n.', '"""Has \\"\\"\\" and \\\\n."""'],
  ['a.py', 'def f():\n  pass', 'Says "hi"', '"""Says "hi"\n  """'],
  ['a.py', '# coding: ascii\ndef f():\n  pass', 'A café.', '"""A caf\\U000000e9."""'],
  ['A.java', 'class A {}', 'In C:\\users */ a `List<T>` < 2.', 'C:&#92;users *&#47; a {@code List<T>} &lt; 2.'],
  ['a.rs', 'fn f() {}', 'Runs.\n\n    not a test', '///\n/// not a test'],
  ['a.go', 'package a\ntype T int', 'A count.', '// T is a count.'],
  ['a.go', 'package a\nfunc F() {}', 'This function runs it.', '// F runs it.'],
  ['a.go', 'package a\nfunc F() {}', '`F` runs it.', '// F runs it.'],
  ['a.go', 'package a\nfunc F() {}', 'Process it.', '// F - Process it.'],
])('%s: in %j, escapes the doc %j safely', async (path, text, doc, expected) => {
  expect(await documented(path, text, doc)).toContain(expected);
});

test('wraps prose, and keeps tags and list items on their own lines', async () => {
  const doc = `${'word '.repeat(16)}\nmore.\n- one\n- two\n@param a the first`;
  expect(await documented('a.ts', 'function f(a) {}\n', doc)).toBe(
    `/**\n *${' word'.repeat(15)}\n * word more.\n * - one\n * - two\n * @param a the first\n */\nfunction f(a) {}\n`,
  );
});

test('any text without a hazard can be added as a doc', async () => {
  const pieces = [
    '*/',
    '/*',
    '*',
    '/',
    '"""',
    '"',
    "'''",
    '\\',
    '\\u',
    '\n',
    '\n\n    ',
    ' ',
    'é🙂',
    '`',
    '@a',
    '!',
    'word',
  ];
  const docs = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join(''));
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(SAMPLES)), docs, async (path, doc) => {
    fc.pre(doc.trim() !== '' && !hazardIn(doc, 'rust'));
    expect(await findUndocumented(path, await documented(path, undocumented(SAMPLES[path][1]), doc))).toEqual([]);
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test('refuses a doc with a directive, and a target from another text', async () => {
  await expect(documented('a.ts', 'function f() {}', 'Is @internal.')).rejects.toMatchObject({ code: 'model_error' });
  const [target] = await findUndocumented('a.ts', 'function f() {}');
  await expect(addDocs('a.ts', '\nfunction f() {}', [{ target, doc: 'Does it.' }])).rejects.toThrow(
    'no undocumented f',
  );
});

test('other languages have nothing to document', async () => {
  expect(['a.tsx', 'a.mjs', 'a.rb', 'constructor'].map(canDocument)).toEqual([true, true, false, false]);
  expect(await findUndocumented('a.rb', 'def f\nend\n')).toEqual([]);
});
