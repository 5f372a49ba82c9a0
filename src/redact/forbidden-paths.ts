import { escapeRegExp } from '../base/index.ts';
import { anyOf, listOf, raw, setOf } from './patterns.ts';

const FILE_NAMES = setOf(`
  .netrc _netrc .npmrc .pypirc .pgpass pgpass.conf .git-credentials .htpasswd .htdigest htpasswd .dockercfg
  .dockerconfigjson .my.cnf .mylogin.cnf .s3cfg .boto .vault-token .vault_pass .vault-password .terraformrc terraform.rc
  .authinfo .authinfo.gpg .flaskenv .dev.vars .secrets .credentials .credentials.json .smbcredentials .erlang.cookie
  credentials.json credentials.yml credentials.yaml credentials.toml credentials.ini credentials.csv credentials.db
  credentials.tfrc.json application_default_credentials.json secring.gpg kubeconfig kubeconfig.yaml kubeconfig.yml
  rclone.conf wallet.dat key3.db key4.db
`);

const EXTENSIONS = setOf(`
  pem key p8 p12 pfx pk8 pkcs8 pkcs12 jks jceks bks keystore truststore kdb kdbx ppk keychain keychain-db keytab
  ovpn kubeconfig tfstate htpasswd
`);

const FOLDERS = listOf('.ssh .gnupg .aws .password-store .config/gcloud');

const TOOL_FILES = listOf(`
  .kube/config .docker/config.json .config/gh/hosts.yml .gem/credentials .cargo/credentials .composer/auth.json
  .azure/accesstokens.json .azure/msal_token_cache.json .m2/settings-security.xml containers/auth.json etc/shadow
`);

const SECRET_PLACE = new RegExp(
  raw`(?:^|/)${anyOf(`${anyOf(...FOLDERS.map(escapeRegExp))}(?:/|$)`, `${anyOf(...TOOL_FILES.map(escapeRegExp))}$`)}`,
);

const SSH_KEY = raw`(?:id|ssh_host)_(?:rsa|dsa|ecdsa|ed25519|xmss)(?:[_-][\w-]*)?`;
const CLOUD_KEY = raw`(?:client[_-]secret|service[_-]?account)[\w.-]*\.json`;
const CREDENTIALS_NAME = new RegExp(`^${anyOf(SSH_KEY, CLOUD_KEY)}$`);
const BACKUP_SUFFIX = /(?:\.\d{1,12})?\.(?:bak|backup|old|orig)$|~$/;

const DOTENV = /^\.env(?:rc)?(?:$|[._-])|\.env(?:$|\.)/;
const TEMPLATE = /[._-](?:example|sample|template|dist|tmpl|tpl)(?:$|[._-])|^(?:example|sample|template)\./;
const SOURCE_EXTENSIONS = setOf('ts tsx mts cts js jsx mjs cjs py rb go rs java kt cs php md rst html');

/** Checks whether a file's name marks it as a store of secrets, which Docket never reads. */
export function isForbiddenPath(path: string): boolean {
  const lowerCase = path.toLowerCase();
  const name = lowerCase.slice(lowerCase.lastIndexOf('/') + 1).replace(BACKUP_SUFFIX, '');
  const dot = name.lastIndexOf('.');
  const extension = dot < 0 ? '' : name.slice(dot + 1);
  if (FILE_NAMES.has(name) || EXTENSIONS.has(extension) || CREDENTIALS_NAME.test(name)) return true;
  if (DOTENV.test(name) && !TEMPLATE.test(name) && !SOURCE_EXTENSIONS.has(extension)) return true;
  return SECRET_PLACE.test(lowerCase);
}
