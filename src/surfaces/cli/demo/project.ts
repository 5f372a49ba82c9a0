import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

const files = (password: string): Record<string, string> => ({
  'README.md': `# Teashop

A small shop for loose tea: a cart, discount codes, shipping and payment.

## Checkout

An order's total is the cart's subtotal, less its discount, plus shipping. All prices are whole cents.

## Releases

Run the tests, tag the commit, and deploy. Refunds are paused while a release goes out.
`,
  '.env': `PAYMENT_PASSWORD=${password}\n`,
  'src/cart.ts': `export interface CartLine {
  tea: string;
  grams: number;
  centsPer100g: number;
}

/** The price of the cart before any discount or shipping. */
export function subtotal(cart: CartLine[]): number {
  return cart.reduce((sum, line) => sum + Math.round((line.grams * line.centsPer100g) / 100), 0);
}

export function addToCart(cart: CartLine[], line: CartLine): CartLine[] {
  const known = cart.find(({ tea }) => tea === line.tea);
  if (!known) return [...cart, line];
  return cart.map((other) => (other === known ? { ...known, grams: known.grams + line.grams } : other));
}

export const cartWeight = (cart: CartLine[]): number => cart.reduce((sum, { grams }) => sum + grams, 0);
`,
  'src/checkout.ts': `import { type CartLine, cartWeight, subtotal } from './cart.ts';
import { applyDiscount, type Discount } from './discount.ts';
import { shippingCost } from './shipping.ts';

/** What the customer pays for an order, in cents. */
export function orderTotal(cart: CartLine[], country: string, discount?: Discount) {
  const goods = applyDiscount(subtotal(cart), discount);
  // Shipping is worked out after the discount.
  const shipping = shippingCost(goods, cartWeight(cart), country);
  return { goods, shipping, total: goods + shipping };
}
`,
  'src/discount.ts': `export interface Discount {
  code: string;
  percent: number;
  expiresAt: Date;
}

/** An expired discount code changes nothing. */
export function applyDiscount(cents: number, discount?: Discount, now = new Date()): number {
  if (!discount || discount.expiresAt < now) return cents;
  return cents - Math.floor((cents * discount.percent) / 100);
}

export function findDiscount(known: Discount[], typed: string): Discount | undefined {
  return known.find(({ code }) => code === typed.trim().toUpperCase());
}
`,
  'src/shipping.ts': `const FREE_SHIPPING_FROM = 4000;
const CENTS: Record<string, number> = { PT: 350, ES: 490 };

/** Shipping is free from 40 euros. Each further kilogram costs extra. */
export function shippingCost(order: number, grams: number, to: string) {
  if (order >= FREE_SHIPPING_FROM) return 0;
  const base = CENTS[to];
  if (base === undefined) throw new Error('We do not ship to ' + to);
  return base + 150 * Math.max(0, Math.ceil(grams / 1000) - 1);
}
`,
  'src/payment.ts': `const gateway = { url: 'https://pay.example/v2', password: '${password}' };

async function callGateway(path: string, body: object) {
  const headers = { authorization: gateway.password };
  const response = await fetch(gateway.url + path, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error('The payment gateway answered ' + response.status);
  return response.json();
}

/** Charges the total of an order. A retry after a timeout may charge twice. */
export const charge = (order: string, cents: number) => callGateway('/charges', { order, cents });

export const refund = (order: string, cents: number) => callGateway('/refunds', { order, cents });
`,
  'src/stock.ts': `const gramsInStock = new Map<string, number>();

/** Holds tea for an order until its payment has gone through. */
export function reserveStock(tea: string, grams: number): void {
  const left = (gramsInStock.get(tea) ?? 0) - grams;
  if (left < 0) throw new Error(tea + ' is out of stock');
  gramsInStock.set(tea, left);
}

/** After a refund or a failed payment. */
export function restock(tea: string, grams: number): void {
  gramsInStock.set(tea, (gramsInStock.get(tea) ?? 0) + grams);
}
`,
  'test/checkout.test.ts': `import { expect, test } from 'vitest';
import { orderTotal } from '../src/checkout.ts';

const sencha = { tea: 'sencha', grams: 300, centsPer100g: 1400 };

test('shipping is free for a large order', () => {
  expect(orderTotal([sencha], 'PT').shipping).toBe(0);
});

test('a discount code lowers the price of the goods', () => {
  const spring = { code: 'SPRING', percent: 10, expiresAt: new Date('2100-01-01') };
  expect(orderTotal([sencha], 'PT', spring).goods).toBe(3780);
});
`,
});

/** Writes a made-up project, which includes a made-up secret for packets to mask. */
export async function writeProject(root: string): Promise<string> {
  for (const [path, text] of Object.entries(files(`Tq7${randomBytes(12).toString('hex')}`))) {
    await mkdir(dirname(join(root, path)), { recursive: true });
    await writeFile(join(root, path), text);
  }
  return root;
}
