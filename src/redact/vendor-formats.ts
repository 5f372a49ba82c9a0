import { anyOf, atLeast, listOf, raw } from './patterns.ts';

export interface VendorFormat {
  kind: string;
  prefixes: string[];
  /** The pattern for what follows the prefix. Only its last piece may be unbounded, so that a failed match is cheap. */
  body: string;
}

const ALPHANUMERIC = '[A-Za-z0-9]';
const URL_SAFE = raw`[\w-]`;
const HEX = '[0-9a-fA-F]';

const alphanumeric = (minLength: number): string => atLeast(minLength, ALPHANUMERIC);
const urlSafe = (minLength: number): string => atLeast(minLength, URL_SAFE);
const hex = (minLength: number): string => atLeast(minLength, HEX);
const word = (minLength: number): string => atLeast(minLength, raw`\w`);
const base64 = (minLength: number): string => `${atLeast(minLength, raw`[\w+/-]`)}={0,2}`;
const dotted = (minLength: number): string => raw`${atLeast(minLength, raw`[\w.-]`)}(?<!\.)`;
/**
 * Builds a body of a fixed length, for prefixes so short that only the length distinguishes a token from other text.
 */
const exactly = (count: number | string, set: string): string => raw`${set}{${count}}(?![\w+]|/\w{20})`;
const UUID = `${ALPHANUMERIC}{8}(?:-${ALPHANUMERIC}{4}){3}-${ALPHANUMERIC}{12}`;

/** Some tokens start with a numeric id in base64, whose first two digits decide its first three characters. */
const ENCODED_NUMBER = Array.from({ length: 100 }, (_, id) => btoa(String(id).padStart(2, '0')).slice(0, 3)).join(' ');

const format = (kind: string, prefixes: string, body: string): VendorFormat => ({
  kind,
  prefixes: listOf(prefixes),
  body,
});

/** The known token formats. If two formats share a prefix, the first that matches wins. */
export const VENDOR_FORMATS: readonly VendorFormat[] = [
  // Clouds and hosting
  format('docket-key', 'docket_', `${HEX}{24}_${alphanumeric(40)}`),
  format('aws-key-id', 'AKIA ASIA ABIA ACCA', exactly(16, '[A-Z0-9]')),
  format('aws-token', 'IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz ABSK bedrock-api-key-', base64(80)),
  format('aws-token', 'amzn.mws.', UUID),
  format('aws-token', 'da2-', exactly(26, '[a-z0-9]')),
  format('alibaba-key-id', 'LTAI', exactly('12,26', ALPHANUMERIC)),
  format('tencent-key-id', 'AKID', exactly(32, ALPHANUMERIC)),
  format('google-api-key', 'AIza', urlSafe(35)),
  format('google-token', 'GOCSPX-', urlSafe(24)),
  format('google-token', 'ya29. 1//0', dotted(30)),
  format('digitalocean-token', 'dop_v1_ doo_v1_ dor_v1_', hex(40)),
  format('cloudflare-token', 'cfut_ cfat_ cfk_', alphanumeric(40)),
  format('cloudflare-token', 'v1.0-', `${HEX}{24}-${hex(100)}`),
  format('cloudflare-token', 'eyJhIjoi', base64(120)),
  format('heroku-token', 'HRKU-', urlSafe(30)),
  format('fly-token', 'fo1_ fm1a_ fm1r_ fm2_', base64(40)),
  format('netlify-token', 'nfp_ nfc_ nfo_ nfu_ nfb_', alphanumeric(32)),
  format('vercel-token', 'vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_', word(24)),
  format('render-token', 'rnd_', alphanumeric(24)),
  format('yandex-token', 'AQVN y0_', urlSafe(35)),
  format('openshift-token', 'sha256~', urlSafe(43)),
  format('tailscale-key', 'tskey-', urlSafe(20)),
  format('pulumi-token', 'pul-', hex(40)),
  format('scalingo-token', 'tk-us-', urlSafe(48)),
  format('yandex-token', 'YCM YCN YCO YCP', exactly(37, URL_SAFE)),
  format('defined-networking-key', 'dnkey-', urlSafe(60)),
  format('akamai-token', 'akab-', `${ALPHANUMERIC}{16}-${exactly(16, ALPHANUMERIC)}(?!\\.\\w)`),
  // Source hosts, registries and builds
  format('github-token', 'ghp_ gho_ ghu_ ghs_ ghr_', alphanumeric(20)),
  format('github-token', 'github_pat_', word(30)),
  format(
    'gitlab-token',
    'glpat- gldt- glrt- glrtr- glptt- glcbt- glft- gloas- glsoat- glimt- glagent- glffct- glwt- GR1348941',
    raw`${urlSafe(20)}(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9}\b)?`,
  ),
  format('atlassian-token', 'ATATT ATCTT ATBB BBDC-', atLeast(24, raw`[\w=+/-]`)),
  format('atlassian-token', ENCODED_NUMBER, `${ALPHANUMERIC}{13}O[g-v]${exactly(26, '[A-Za-z0-9+/]')}`),
  format('npm-token', 'npm_', alphanumeric(32)),
  format('pypi-token', 'pypi-Ag', urlSafe(40)),
  format('rubygems-token', 'rubygems_', hex(40)),
  format('nuget-key', 'oy2', exactly(43, '[a-z0-9]')),
  format('crates-token', 'cio', exactly(32, ALPHANUMERIC)),
  format('clojars-token', 'CLOJARS_', alphanumeric(60)),
  format('docker-token', 'dckr_pat_ dckr_oat_ SWMTKN-1-', urlSafe(24)),
  format('artifactory-token', 'AKCp cmVmdGtu', alphanumeric(50)),
  format('circleci-token', 'CCIPAT_ CCIPRJ_', word(40)),
  format('buildkite-token', 'bkua_ bkct_ bkaa_ bkpt_', alphanumeric(40)),
  format('sonar-token', 'squ_ sqp_ sqa_ sqco_', alphanumeric(40)),
  format('sourcegraph-token', 'sgp_ sgd_', word(40)),
  format('deno-token', 'ddp_ ddo_ ddw_', alphanumeric(36)),
  format('prefect-token', 'pnu_ pnb_', alphanumeric(36)),
  format('infracost-token', 'ico-', alphanumeric(32)),
  format('harness-token', 'pat. sat.', raw`${URL_SAFE}{22}\.${ALPHANUMERIC}{24}\.${alphanumeric(20)}`),
  format('octopus-key', 'API-', exactly('26,36', '[A-Z0-9]')),
  format('bitbucket-token', 'ATOA', urlSafe(32)),
  format('buildkite-token', 'bkar_ bkaj_ bkpat_ bkps_', urlSafe(40)),
  format('endor-labs-key', 'endr+', urlSafe(16)),
  format('stackhawk-key', 'hawk.', raw`${URL_SAFE}{20}\.${urlSafe(20)}`),
  format('nightfall-key', 'NF-', exactly(32, ALPHANUMERIC)),
  format('spectral-key', 'spu-', alphanumeric(32)),
  format('socket-token', 'sktsec_', urlSafe(40)),
  // Models
  format('voyage-key', 'pa-', exactly(43, URL_SAFE)),
  format('llama-cloud-key', 'llx-', alphanumeric(40)),
  format('anyscale-key', 'esecret_', alphanumeric(20)),
  format('runpod-key', 'rpa_', alphanumeric(40)),
  format('e2b-key', 'e2b_', hex(40)),
  format('friendli-token', 'flp_', alphanumeric(40)),
  format('anthropic-key', 'sk-ant-', urlSafe(24)),
  format('openai-key', 'sk-proj- sk-svcacct- sk-admin- sk-None-', urlSafe(24)),
  format('openrouter-key', 'sk-or-', urlSafe(32)),
  format('langfuse-key', 'sk-lf-', UUID),
  format('openai-key', 'sk-', `(?=${ALPHANUMERIC}{20}T3Blbk)${urlSafe(40)}`),
  format('api-key', 'sk-', urlSafe(20)),
  format('huggingface-token', 'hf_ api_org_', alphanumeric(30)),
  format('groq-key', 'gsk_', alphanumeric(40)),
  format('xai-key', 'xai-', alphanumeric(40)),
  format('perplexity-key', 'pplx-', alphanumeric(40)),
  format('replicate-token', 'r8_', alphanumeric(32)),
  format('nvidia-key', 'nvapi-', urlSafe(40)),
  format('cerebras-key', 'csk-', alphanumeric(40)),
  format('together-key', 'tgp_v1_', urlSafe(40)),
  format('fireworks-key', 'fw_', alphanumeric(22)),
  format('langsmith-key', 'lsv2_pt_ lsv2_sk_', word(32)),
  format('pinecone-key', 'pcsk_', word(40)),
  format('tavily-key', 'tvly-', urlSafe(28)),
  format('firecrawl-key', 'fc-', exactly(32, HEX)),
  format('jina-key', 'jina_', urlSafe(50)),
  format('wandb-key', 'wandb_v1_', word(40)),
  format('apify-token', 'apify_api_', alphanumeric(30)),
  // Payments and shops
  format('stripe-key', 'sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_', alphanumeric(16)),
  format('webhook-secret', 'whsec_', base64(24)),
  format('api-key', 'sk_', alphanumeric(32)),
  format('square-token', 'sq0atp- sq0csp- sq0csb-', urlSafe(22)),
  format('square-token', 'EAAA', exactly(60, URL_SAFE)),
  format('braintree-token', 'access_token$production$ access_token$sandbox$', raw`[a-z0-9]{16}\$${hex(32)}`),
  format('razorpay-key', 'rzp_live_', alphanumeric(14)),
  format('flutterwave-key', 'FLWSECK- FLWSECK_TEST-', urlSafe(12)),
  format('paddle-key', 'pdl_live_apikey_ pdl_sdbx_apikey_', word(40)),
  format('plaid-token', 'access-production- access-development- access-sandbox-', UUID),
  format('shopify-token', 'shpat_ shpca_ shppa_ shpss_ shpua_', alphanumeric(32)),
  format('shippo-token', 'shippo_live_ shippo_test_', hex(40)),
  format('easypost-key', 'EZAK EZTK', alphanumeric(54)),
  format('duffel-token', 'duffel_live_ duffel_test_', urlSafe(40)),
  format('square-token', 'sandbox-sq0csb- sandbox-sq0atb-', urlSafe(22)),
  format('mercado-pago-token', 'APP_USR-', raw`\d{8,20}-\d{6}-${HEX}{32}-\d{6,12}`),
  format('woocommerce-secret', 'cs_', exactly(40, '[0-9a-f]')),
  format('xendit-key', 'xnd_production_ xnd_development_', alphanumeric(30)),
  format('ramp-secret', 'ramp_sec_', alphanumeric(40)),
  // Messages
  format('discord-token', ENCODED_NUMBER, raw`${URL_SAFE}{20,25}\.${URL_SAFE}{6}\.${urlSafe(27)}`),
  format('pubnub-key', 'sec-c-', alphanumeric(40)),
  format('telnyx-key', 'KEY0', `${HEX}{31}_${alphanumeric(22)}`),
  format('zoho-token', '1000.', raw`${HEX}{32}\.${hex(32)}`),
  format(
    'slack-token',
    'xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxc- xoxe- xoxe.xoxb- xoxe.xoxp- xapp- xwfp-',
    urlSafe(16),
  ),
  format('slack-token', 'xoxd-', atLeast(30, raw`[\w%+/=]`)),
  format('sendgrid-key', 'SG.', raw`${URL_SAFE}{16,32}\.${urlSafe(32)}`),
  format('mailgun-key', 'key-', exactly(32, '[0-9a-z]')),
  format('brevo-key', 'xkeysib- xsmtpsib-', urlSafe(64)),
  format('resend-key', 're_', `${ALPHANUMERIC}{8}_${alphanumeric(24)}`),
  format('mailersend-token', 'mlsn.', hex(40)),
  format('twilio-key', 'SK', exactly(32, '[0-9a-f]')),
  format('facebook-token', 'EAA EAAA', exactly('90,400', ALPHANUMERIC)),
  format('twitter-token', 'A'.repeat(21), raw`(?=${ALPHANUMERIC}{10,90}%)${atLeast(60, '[A-Za-z0-9%]')}`),
  // Data and monitoring
  format('databricks-token', 'dapi dose', raw`${hex(32)}(?:-\d)?`),
  format('planetscale-token', 'pscale_tkn_ pscale_pw_ pscale_oauth_', urlSafe(32)),
  format('supabase-key', 'sbp_ sb_secret_', urlSafe(28)),
  format('neon-key', 'napi_', alphanumeric(50)),
  format('neon-key', 'npg_', exactly(12, ALPHANUMERIC)),
  format('aiven-password', 'AVNS_', urlSafe(16)),
  format('grafana-token', 'glc_ glsa_ eyJrIjoi', base64(32)),
  format('sentry-token', 'sntrys_ sntryu_ sntrya_ sntryi_', atLeast(40, raw`[\w+/=]`)),
  format('new-relic-key', 'NRAK- NRAA- NRII- NRIQ- NRRA-', urlSafe(25)),
  format('dynatrace-token', 'dt0c01. dt0s01. dt0s02. dt0s16.', raw`${ALPHANUMERIC}{8,24}\.${alphanumeric(64)}`),
  format('posthog-key', 'phx_ phs_', alphanumeric(40)),
  format('launchdarkly-key', 'sdk- api-', `${UUID}(?![\\w./-]\\w)`),
  format('mapbox-token', 'sk.eyJ', dotted(40)),
  format('rootly-key', 'rootly_', hex(64)),
  format('honeycomb-key', 'hcaik_ hcxik_ hcamk_ hcxmk_', alphanumeric(50)),
  format('axiom-token', 'xaat- xapt-', UUID),
  format('pganalyze-key', 'pgar_', alphanumeric(27)),
  format('xata-key', 'xau_', alphanumeric(32)),
  format('cockroachdb-key', 'CCDB1_', word(40)),
  format('klaviyo-key', 'pk_', exactly(34, '[0-9a-f]')),
  // Secret stores
  format('vault-token', 'hvs. hvb. hvr.', urlSafe(24)),
  format('doppler-token', 'dp.pt. dp.st. dp.sa. dp.ct. dp.scim. dp.audit.', dotted(40)),
  format('1password-token', 'ops_eyJ', base64(60)),
  format('1password-token', 'A3-', '[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}'),
  format('age-key', 'AGE-SECRET-KEY-1', alphanumeric(58)),
  format('wallet-key', 'xprv yprv zprv tprv', exactly(107, ALPHANUMERIC)),
  // Work tools
  format('linear-key', 'lin_api_ lin_oauth_', alphanumeric(32)),
  format('notion-token', 'ntn_ secret_', alphanumeric(40)),
  format('airtable-token', 'pat', raw`${ALPHANUMERIC}{14}\.${hex(64)}`),
  format('hubspot-token', 'pat-', anyOf('na', 'eu', 'ap') + raw`\d-${UUID}`),
  format('figma-token', 'figd_ figu_ figr_', urlSafe(36)),
  format('postman-key', 'PMAK-', `${HEX}{24}-${hex(32)}`),
  format('contentful-token', 'CFPAT-', urlSafe(40)),
  format('dropbox-token', 'sl.', dotted(120)),
  format('typeform-token', 'tfp_', word(40)),
  format('frameio-token', 'fio-u-', urlSafe(60)),
  format('readme-key', 'rdme_', alphanumeric(60)),
  format('adobe-secret', 'p8e-', urlSafe(32)),
  format('trello-token', 'ATTA', alphanumeric(64)),
  format('salesforce-token', '00D', `${ALPHANUMERIC}{12}!${dotted(80)}`),
  format('intra42-secret', 's-s4t2ud- s-s4t2af-', hex(64)),
  format('wakatime-key', 'waka_', UUID),
  format('adafruit-key', 'aio_', alphanumeric(28)),
];
