import { expect, it } from 'vitest';
import { isForbiddenPath } from './index.ts';
import { listOf } from './patterns.ts';

it.each(
  listOf(`
    .env app/.ENV.local prod.env .envrc .env.production.bak certs/site.pem tls.key store.p12 vault.kdbx id_rsa
    keys/id_ed25519_work /home/ana/.ssh/config .ssh .gnupg/a/b .aws/config .netrc .npmrc .git-credentials
    credentials.json .kube/config .docker/config.json terraform.tfstate terraform.tfstate.backup .htpasswd
  `),
)('forbids %s', (path) => {
  expect(isForbiddenPath(path)).toBe(true);
});

it.each(
  listOf(`
    .env.example .env.local.sample .env.template .env.dist example.env src/credentials.ts env.py config.env.ts
    .env/lib/site.py id_rsa.pub key keyboard.ts docs/ssh/config config.json my.aws/notes.md .environment
  `),
)('allows %s', (path) => {
  expect(isForbiddenPath(path)).toBe(false);
});
