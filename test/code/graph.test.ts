import { describe, expect, test, vi } from 'vitest';
import { findTarget } from '../../src/code/named/target.ts';
import { bytesUnder } from '../support/docket.ts';
import { markedIn, projectWith, referencesIn } from '../support/graph.ts';
import { writeFiles } from '../support/scratch.ts';

const CASES = [
  [
    'TypeScript: aliases, namespaces, barrels, path mappings and shadowing',
    'src/lib/cookie.ts:parse',
    {
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@lib/*": ["./src/lib/*"] } } }',
      'src/lib/cookie.ts': 'export function parse(text) {}\nexport default parse; // yes',
      'src/lib/private.ts': 'function parse() {}\nexport const other = parse();',
      'src/lib/index.ts': `export * from './private';
export * from './cookie.js';
export * from './index';
export { parse as read } from './cookie'; // yes`,
      'src/a.ts': `import { parse as split } from './lib'; // yes
import * as lib from '@lib/index';
split('a'); // yes
lib.parse('b'); // yes
lib.read('c'); // yes
JSON.parse('parse');
function inner(split) { return split(); }
const options = { split: 1 };
const all = { split }; // yes
const text = \`split \${split('d')}\`; // yes`,
      'src/b.ts': `import anything from './lib/cookie'; // yes\nanything(); // yes`,
      'src/c.ts': `import { parse } from 'yaml';\nparse('');`,
      'src/d.js': `const { parse: p } = require('./lib/cookie'); // yes\np(); // yes`,
    },
  ],
  [
    'TypeScript: receivers',
    'Client.send',
    {
      'client.ts': `export interface Sender { send(): void }
export class Client implements Sender {
  send() {}
  get() { this.send(); } // yes
}
export class Socket { send() {} }
export const connect = async (): Promise<Client> => new Client();`,
      'use.ts': `import { Client, Socket, connect, type Sender } from './client';
class Retrying extends Client {
  retry() { super.send(); } // yes
}
class Service {
  constructor(private client: Client | null, private socket: Socket) {}
  async run(sender: Sender, loose: any, web: WebSocket) {
    this.client?.send(); // yes
    this.socket.send();
    new Retrying().send(); // yes
    (await connect()).send(); // yes
    (loose as Client).send(); // yes
    sender.send(); // maybe
    loose.send(); // maybe
    web.send();
  }
}`,
    },
  ],
  [
    'Python',
    'Client.send',
    {
      'src/net/__init__.py': 'from ._client import *',
      'src/net/_client.py': `import typing
class Client:
    def send(self): pass
    def get(self, flow: typing.Generator):
        flow.send()
        return self.send() # yes
class AsyncClient:
    def send(self): pass
    def get(self): self.send()`,
      'app.py': `import net
from net import AsyncClient as Other
async def app(scope, send):
    await send({})
class Api:
    def __init__(self, client: "net.Client"):
        self.client = client
    def call(self, loose):
        self.client.send() # yes
        Other().send()
        loose.send() # maybe
        with net.Client() as session:
            session.send() # yes`,
    },
  ],
  [
    'Go: a field',
    'Config.Timeout',
    {
      'go.mod': 'module example.com/app',
      'conf/conf.go': 'package conf\ntype Config struct {\n\tTimeout int\n}\ntype Other struct{ Timeout int }',
      'conf/new.go': 'package conf\nfunc New() (*Config, error) {\n\treturn &Config{Timeout: 1}, nil // yes\n}',
      'main.go': `package main
import (
	"net/http"
	settings "example.com/app/conf"
)
type Server struct{ *settings.Config }
func (s *Server) run(h *http.Client) {
	c, _ := settings.New()
	print(c.Timeout) // yes
	print(s.Timeout) // yes
	print(h.Timeout)
	print(settings.Other{Timeout: 2})
}`,
    },
  ],
  [
    'Rust',
    'Pool.take',
    {
      'Cargo.toml': '[package]\nname = "my-db"',
      'src/lib.rs': 'mod pool;\nmod more;\ncfg_net! {\n    pub use pool::Pool;\n}',
      'src/pool.rs': 'pub struct Pool;\nimpl Pool {\n    pub fn new() -> Self { Pool }\n}',
      'src/more.rs': `use crate::pool::{self, Pool};
impl Pool {
    pub fn take(&self) {}
}
mod tests {
    use super::*;
    fn check(shared: Arc<pool::Pool>, list: Vec<u8>) {
        assert!(shared.take()); // yes
        list.take();
    }
}`,
      'tests/a.rs': 'use my_db::Pool as P;\nfn run() {\n    let pool = P::new();\n    pool.take(); // yes\n}',
    },
  ],
  [
    'Java and Kotlin',
    'Cart.add',
    {
      'java/shop/Cart.java': 'package shop;\npublic class Cart {\n  void add(int n) {}\n}',
      'java/shop/Big.java': 'package shop;\nclass Big extends Cart {\n  void fill(int add) { add(add); } // yes\n}',
      'java/other/Cart2.java': `package other;
import java.util.List;
import shop.*;
class Cart2 {
  Cart cart;
  void run(List<Cart> all) {
    cart.add(1); // yes
    all.add(cart);
    all.get(0).add(1); // maybe
  }
}`,
      'kotlin/Use.kt': `package ui
import shop.Cart as Basket
class Page(val basket: Basket?) {
  fun show() {
    basket!!.add(1) // yes
    val own = Basket()
    own.add(2) // yes
  }
}`,
    },
  ],
  [
    'Kotlin: an extension function',
    'toSlug',
    {
      'a.kt': 'package text\nfun String.toSlug(): String = this',
      'b.kt': 'package ui\nimport text.toSlug // yes\nval slug = "a".toSlug() // yes',
    },
  ],
  [
    'Scala',
    'Cart.total',
    {
      'a.scala': 'package shop\nclass Cart {\n  def total: Int = 1\n}\nclass Bill {\n  def total: Int = 2\n}',
      'b.scala': `package ui
import shop.{Cart => Basket, Bill}
object Page {
  def one(basket: Basket) = basket.total // yes
  def two(bill: Bill) = bill.total
}`,
    },
  ],
  [
    'C#',
    'Cart.Add',
    {
      'a.cs': 'namespace Shop.Model;\npartial class Cart {\n  public void Add() {}\n}',
      'b.cs': 'namespace Shop.Model;\npartial class Cart {\n  void Fill() { Add(); } // yes\n}',
      'c.cs': `using Shop.Model;
class Page {
  void Show(List<int> list) {
    var cart = new Cart();
    cart.Add(); // yes
    list.Add(1);
  }
}`,
    },
  ],
  [
    'C',
    'a.c:start',
    {
      'a.h': 'int start(int n); // yes',
      'a.c': 'int start(int n) { return n; }',
      'b.c': 'void run(void) {\n  start(1); // yes\n}\nvoid other(int start) { start++; }',
      'c.c': 'static int start(int n) { return 0; }\nvoid go(void) { start(2); }',
    },
  ],
  [
    'C++',
    'Cart.add',
    {
      'a.h': 'namespace shop {\nclass API Cart {\n  void add(); // yes\n  void fill();\n};\n}',
      'a.cpp': 'void Cart::add() {}\nvoid Cart::fill() {\n  add(); // yes\n}',
      'b.cpp':
        'void run(std::unique_ptr<shop::Cart> cart, std::set<int> all) {\n  cart->add(); // yes\n  all.add();\n}',
    },
  ],
  [
    'Ruby',
    'Shop::Cart#empty?',
    {
      'a.rb': 'module Shop\n  class Cart\n    def empty?\n    end\n  end\nend',
      'b.rb': `module Shop
  class Big < Cart
    def check(list)
      empty? # yes
      Cart.new.empty? # yes
      [].empty?
      list.empty? # maybe
    end
  end
end`,
    },
  ],
  [
    'PHP',
    'Cart::add',
    {
      'a.php': '<?php\nnamespace Shop;\nclass Cart {\n  function add() {}\n}',
      'b.php': `<?php
namespace Ui;
use Shop\\Cart as Basket;
class Page {
  function __construct(private Basket $basket) {}
  function show(\\DateTime $date) {
    $this->basket->add(); // yes
    (new \\Shop\\Cart())->add(); // yes
    $date->add();
  }
}`,
    },
  ],
  [
    'Swift',
    'Cart.add',
    {
      'a.swift': 'struct Cart {\n  func fill() { add(item: 1) } // yes\n}\nclass Bill {\n  func add() {}\n}',
      'b.swift': 'extension Cart {\n  func add(item: Int) {}\n}',
      'c.swift': 'func run(cart: Cart?) {\n  cart?.add(item: 2) // yes\n  Bill().add()\n  show(add: 1)\n}',
    },
  ],
  [
    'Swift: implicit names',
    'Job.cancel',
    {
      'a.swift': `class Job {
  func cancel() {}
}
class Page {
  var job: Job? {
    willSet { newValue?.cancel() } // maybe
    didSet { oldValue?.cancel() } // maybe
  }
  func stop(jobs: [Job]) {
    jobs.forEach { $0.cancel() } // maybe
    Timer.cancel()
  }
}`,
    },
  ],
  [
    'Swift: a name after its module',
    'a.swift:Headers',
    {
      'Package.swift': 'let package = Package(targets: [.target(name: "Net")])',
      'a.swift': 'struct Headers {}',
      'b.swift': 'extension Net.Headers {} // yes\nlet own: Net.Headers // yes\nlet other: Vapor.Headers',
    },
  ],
  [
    'Kotlin, Scala: implicit names',
    'Job.cancel',
    {
      'Job.kt': 'class Job {\n  fun cancel() {}\n}\nfun stop(all: List<Job>) = all.forEach { it.cancel() } // maybe',
      'b.scala': 'object B {\n  def stop(all: List[Job]) = all.foreach(_.cancel()) // maybe\n}',
    },
  ],
  [
    'C#: the value of a setter',
    'Job.Cancel',
    { 'a.cs': 'class Job {\n  void Cancel() {}\n  Job Next { set { value.Cancel(); } } // maybe\n}' },
  ],
  [
    'Ruby: implicit block parameters',
    'Job#cancel',
    { 'a.rb': 'class Job\n  def cancel\n  end\nend\n[].each { _1.cancel } # maybe\n[].each { it.cancel } # maybe' },
  ],
  [
    'Elixir',
    'Shop.Cart.add',
    {
      'a.ex': 'defmodule Shop.Cart do\n  def add([]), do: 0\n  def add([_ | rest]), do: add(rest) # yes\nend',
      'b.ex': `defmodule Shop.Page do
  alias Shop.{Cart, Bill}
  import Shop.Cart
  def show(items) do
    items |> Cart.add() # yes
    add(items) # yes
    Date.add(items)
  end
end`,
    },
  ],
  [
    'Dart',
    'Cart.add',
    {
      'pubspec.yaml': 'name: shop',
      'lib/shop.dart': "export 'src/cart.dart';",
      'lib/src/cart.dart': 'class Cart {\n  void add() {}\n  void fill() { add(); } // yes\n}',
      'bin/main.dart': `import 'package:shop/shop.dart';
void main(List<int> list) {
  final cart = Cart();
  cart.add(); // yes
  list.add(1);
}`,
    },
  ],
  [
    'Lua',
    'lua/shop/cart.lua:M.add',
    {
      'lua/shop/cart.lua': 'local M = {}\nfunction M.add() end\nfunction M:fill()\n  self.add() -- yes\nend\nreturn M',
      'lua/shop/bill.lua': 'local M = {}\nfunction M.add() end\nreturn M',
      'init.lua': 'local cart = require("shop.cart")\nlocal bill = require("shop.bill")\ncart.add() -- yes\nbill.add()',
    },
  ],
  [
    'Bash',
    'lib/log.sh:log-line',
    {
      'lib/log.sh': 'log-line() { :; }',
      'a.sh': 'source "$DIR/lib/log.sh"\nlog-line a # yes\necho "log-line"\necho "$(log-line)" # yes',
      'b.sh': 'log-line b # maybe',
      'c.sh': 'log-line() { :; }\nlog-line c',
    },
  ],
  [
    'Zig',
    'Cart.add',
    {
      'cart.zig': `pub const Cart = struct {
    const Self = @This();
    pub fn add(self: *Self) void {}
    fn fill(self: *Self) void { self.add(); } // yes
};`,
      'main.zig': `const std = @import("std");
const shop = @import("cart.zig");
const Cart = shop.Cart;
fn run(set: std.BufSet) void {
    var cart = Cart{};
    cart.add(); // yes
    set.add();
}`,
    },
  ],
  [
    'HCL',
    'net/variables.tf:var.region',
    {
      'net/variables.tf': 'variable "region" {}',
      'net/main.tf': 'resource "aws_vpc" "main" {\n  region = local.region\n  name = "a-${var.region}" # yes\n}',
      'db/main.tf': 'variable "region" {}\nlocals {\n  a = var.region\n}',
    },
  ],
  [
    'Vue and Svelte',
    'money.ts:format',
    {
      'money.ts': 'export const format = (n: number) => n;',
      'A.vue': `<template>
  <p title="format">format</p>
  <p>{{ format(1) }}</p> <!-- yes -->
  <p :title="format(2)" /> <!-- yes -->
  <p :title="'format'" />
</template>
<script setup lang="ts">
import { format } from './money'; // yes
</script>`,
      'B.svelte': `<script>
import { format as show } from './money'; // yes
</script>
<p>show</p>
<p on:click={() => { show(1) }} /> <!-- yes -->
<style>p { show: 1 }</style>`,
    },
  ],
];

describe('references', () => {
  test.each(CASES)('%s', async (_, target, files) => {
    const { open } = projectWith(files);
    for (const _run of ['cold', 'warm']) {
      expect(await open((workspace) => referencesIn(workspace, target))).toEqual(markedIn(files));
    }
  });

  test('report how each line uses the definition, and in which symbol', async () => {
    const { open } = projectWith({
      'a.ts': 'export class Cart {\n  constructor() {}\n}',
      'b.ts': "import { Cart } from './a';\nfunction make(\n  old: Cart,\n) {\n  return new Cart();\n}",
    });
    const described = (target) =>
      open(async (workspace) => {
        const { references } = await workspace.graph.referencesTo(await findTarget(workspace, target));
        return references.map(({ line, relation, enclosing }) => [line, relation, enclosing?.name].join(' '));
      });
    expect(await described('Cart')).toEqual(['1 import ', '3 type make', '5 call make']);
    expect(await described('Cart.constructor')).toEqual(['5 call make']);
  });

  test('distinguish overloads by the number of arguments', async () => {
    const { open } = projectWith({
      'A.java': 'class A {\n  void f() {}\n  void f(Map<A, A> m) {}\n  void g() {\n    f();\n    f(of(1, 2));\n  }\n}',
    });
    const lines = await open(async (workspace) => {
      const found = await Promise.all((await findTarget(workspace, 'A.f')).map((f) => workspace.graph.referencesTo(f)));
      return found.map(({ references }) => references.map(({ line, certain }) => [line, certain]));
    });
    expect(lines).toEqual([[[5, true]], [[6, true]]]);
  });

  test('under a limit come from the likeliest files, and the rest are counted', async () => {
    const caller = "import { pay } from '../src/pay';\npay();";
    const { open } = projectWith({
      'src/pay.ts': 'export function pay() {}',
      'src/z.ts': caller,
      'a/a.test.ts': caller,
    });
    const { references, unreadFiles } = await open(async (workspace) =>
      workspace.graph.referencesTo(await findTarget(workspace, 'pay'), { maxFiles: 2 }),
    );
    expect([references.map(({ file }) => file.path), unreadFiles]).toEqual([['src/z.ts', 'src/z.ts'], 1]);
  });

  test('are found at the end of a very long chain, and among classes that extend each other', async () => {
    const files = {
      'a.ts': `class A extends B { next(): A {} last() {} }
class B extends A {}
new A()${'\n.next()'.repeat(5000)}.last(); // yes
new B().missing().last(); // maybe`,
    };
    expect(await projectWith(files).open((workspace) => referencesIn(workspace, 'A.last'))).toEqual(markedIn(files));
  });
});

describe('overrides', () => {
  test.each([
    [
      'Python: through an alias and a class in between',
      'Auth.flow',
      {
        'auth.py': 'class Auth:\n    def flow(self): pass\nclass Basic(Auth):\n    def flow(self): pass # yes',
        'use.py': `from auth import Basic as Base
class Mine(Base):
    def flow(self, more): pass # yes
class Other:
    def flow(self): pass`,
      },
    ],
    [
      'TypeScript: an interface, a computed base and an object',
      'Sender.send',
      {
        'a.ts': `interface Sender { send(): void }
class Client implements Sender {
  send() {} // yes
}
class Mixed extends mix(Client) {
  send() {} // maybe
}
const fake: Sender = {
  send() {}, // maybe
};
class Socket { send() {} }`,
      },
    ],
    [
      'Java: an overload is not an override',
      'A.f',
      {
        'A.java': 'class A {\n  void f(int n) {}\n}',
        'B.java': `class B extends A {
  @Override void f(int count) {} // yes
  void f(String text) {} // maybe
  void f() {}
}`,
      },
    ],
    [
      'Go: an interface is implemented implicitly',
      'Store.Get',
      {
        'a.go': `package a
type Store interface {
	Get(key string) int
}
type Disk struct{}
func (d Disk) Get(key string) int { return 0 } // maybe
type Pool struct{}
func (p Pool) Get() int { return 0 }`,
      },
    ],
    [
      'Rust: only the block that implements the trait',
      'Draw.draw',
      {
        'src/lib.rs': `trait Draw {
    fn draw(&self);
}
struct Dot;
impl Draw for Dot {
    fn draw(&self) {} // yes
}
impl Dot {
    fn draw(&self) {}
}`,
      },
    ],
    [
      'Swift: a conformance in an extension',
      'Shape.draw',
      {
        'a.swift': 'protocol Shape {\n  func draw()\n}',
        'b.swift': 'struct Dot {\n  func draw() {} // yes\n}\nextension Dot: Shape {}',
      },
    ],
  ])('%s', async (_, target, files) => {
    await projectWith(files).open(async (workspace) => {
      expect(await referencesIn(workspace, target)).toEqual(markedIn(files));
      const { references } = await workspace.graph.referencesTo(await findTarget(workspace, target));
      expect(references.filter(({ relation }) => relation !== 'override')).toEqual([]);
    });
  });
});

describe('naming a definition', () => {
  const overloads = 'class A {\n  void f() {}\n  void f(int n) {\n    f();\n  }\n}\n\n';
  const found = (target) =>
    projectWith({
      'client/model.go': 'package client\ntype Feed struct {\n\tCount int\n}',
      'internal/model/feed.go': 'package model\ntype Feed struct {\n\tCount int\n}',
      'a/A.java': overloads,
      'b/A.java': overloads,
    }).open(async (workspace) =>
      (await findTarget(workspace, target)).map(({ file, symbol }) => `${file.path}:${symbol.start}`),
    );

  test.each([
    ['model.Feed.Count', 'internal/model/feed.go:3'],
    ['client.Feed.Count', 'client/model.go:3'],
    ['feed.go:3', 'internal/model/feed.go:3'],
    ['a/A.java:2', 'a/A.java:2'],
    ['a/A.java:4', 'a/A.java:3'],
  ])('%s resolves to the definition at %s', async (target, place) => {
    expect(await found(target)).toEqual([place]);
  });

  test.each([
    ['A.java:2', 'is defined in 2 places'],
    ['a/A.java:7', 'finds no definition'],
    ['c/A.java:2', 'finds no definition'],
  ])('%s is refused', async (target, message) => {
    await expect(found(target)).rejects.toThrow(message);
  });
});

describe('uses', () => {
  const files = {
    'money.ts': 'export interface Price {}\nexport function round() {}\nexport const RATE = 1;',
    'ledger.ts': 'export class Ledger {\n  postEntry() {}\n}',
    'cart.ts': `import { RATE, round, type Price } from './money';
export function total(price: Price, ledger) {
  const twice = () => round(round(RATE));
  ledger.postEntry(twice(), Math.round(1));
}`,
  };
  const usesWith = (options) =>
    projectWith(files).open(async (workspace) => {
      const [{ file, symbol }] = await findTarget(workspace, 'total');
      const { uses, unreadFiles } = await workspace.graph.usesIn(file, symbol, options);
      return [uses.map((use) => [use.symbol.qualifiedName, use.relation, use.certain, use.line]), unreadFiles];
    });
  const certain = [
    ['Price', 'type', true, 2],
    ['round', 'call', true, 3],
  ];

  test('are listed once each, in order, without those defined inside', async () => {
    expect(await usesWith()).toEqual([[...certain, ['Ledger.postEntry', 'call', false, 4]], 0]);
  });

  test('report the number of files that the limit left unread', async () => {
    expect(await usesWith({ maxFiles: 1 })).toEqual([certain, 1]);
  });
});

describe('the stored parse', () => {
  const files = {
    'a.py': 'def reconcile_accounts(passphrase="hunter2hunter2"): pass',
    'b.py': 'from a import reconcile_accounts\nreconcile_accounts()',
  };
  const find = (workspace) => referencesIn(workspace, 'reconcile_accounts');

  test('lets a later run skip the parser, and contains no word of the text', async () => {
    const { open, cache } = projectWith(files);
    const parsedPaths = () =>
      open(async (workspace) => {
        const set = vi.spyOn(workspace.records, 'set');
        expect(await find(workspace)).toEqual(['b.py:1', 'b.py:2']);
        return set.mock.calls.map(([, path]) => path);
      });
    expect(await parsedPaths()).toEqual(['a.py', 'b.py']);
    expect(await parsedPaths()).toEqual([]);
    expect(bytesUnder(cache).toString('latin1')).not.toMatch(/reconcile|passphrase|hunter2/);
  });

  test('is not used after an edit, even one of the same length', async () => {
    const { open, root } = projectWith(files);
    await open(find);
    writeFiles(root, { 'b.py': 'from a import reconcile_accounts\n#reconcile_accounts(' });
    expect(await open(find)).toEqual(['b.py:1']);
  });
});
