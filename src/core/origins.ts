/** One entry of an origin list: `host`, `*.host`, `host:port` or a full origin. */
export interface OriginRule {
  text: string;
  host: string;
  subdomains?: boolean;
  protocol?: string;
  port?: string;
}

export interface OriginPolicy {
  allowed: OriginRule[];
  blocked: OriginRule[];
}

const DEFAULT_PORTS: Record<string, string> = { 'http:': '80', 'https:': '443' };

function portOf(url: URL): string {
  return url.port || (DEFAULT_PORTS[url.protocol] ?? '');
}

/** `example.com.` is the same site as `example.com`. */
function hostOf(url: URL): string {
  return url.hostname.replace(/\.+$/, '');
}

export function parseOriginRule(text: string): OriginRule {
  const [, scheme, wildcard, address = ''] = /^([a-z][a-z\d+.-]*:\/\/)?(\*\.)?(.*?)\/?$/i.exec(text) ?? [];
  const candidate = `${scheme ?? 'http://'}${address}`;
  if (/[/*?#@\s]/.test(address) || !URL.canParse(candidate)) {
    throw new Error(`"${text}" is not a host, *.host, host:port or origin`);
  }
  const url = new URL(candidate);
  return {
    text,
    host: hostOf(url),
    subdomains: wildcard ? true : undefined,
    protocol: scheme ? url.protocol : undefined,
    port: scheme || /:\d+$/.test(address) ? portOf(url) : undefined,
  };
}

/** `blob:` and `view-source:` addresses belong to the site that they wrap. */
function siteOf(address: string): URL | undefined {
  const unwrapped = address.replace(/^(?:(?:blob|view-source|filesystem):)+/i, '');
  return URL.canParse(unwrapped) ? new URL(unwrapped) : undefined;
}

export function matchingRule(rules: OriginRule[], address: string): OriginRule | undefined {
  const url = siteOf(address);
  if (!url) return undefined;
  const host = hostOf(url);
  return rules.find((rule) => {
    const sameHost = rule.subdomains ? host.endsWith(`.${rule.host}`) : host === rule.host;
    return sameHost && (rule.protocol ?? url.protocol) === url.protocol && (rule.port ?? portOf(url)) === portOf(url);
  });
}

/** An address without its path: all that may be told of a page outside the policy. */
export function originOf(address: string): string {
  const url = siteOf(address);
  if (!url) return '';
  return url.host ? `${url.protocol}//${url.host}` : url.protocol;
}

export function withoutFragment(url: string): string {
  return url.replace(/#.*/s, '');
}

const EMPTY_PAGE = /^(?:about:blank|chrome-error:|arc:\/\/newtab|$)/;

/** Why the policy refuses an address, naming the rule; nothing if it is let through. */
export function refusalOf(policy: OriginPolicy, address: string): string | undefined {
  if (EMPTY_PAGE.test(address)) return undefined;
  const block = matchingRule(policy.blocked, address);
  if (block) return `${originOf(address)} is blocked by the rule "${block.text}" in ARC_MCP_BLOCKED_ORIGINS.`;
  if (policy.allowed.length === 0 || matchingRule(policy.allowed, address)) return undefined;
  const rules = policy.allowed.map((rule) => rule.text).join(', ');
  return `${originOf(address)} matches no rule in ARC_MCP_ALLOWED_ORIGINS (${rules}).`;
}

/** Why a secret may not be entered at an address; nothing if it may. */
export function refusalOfSecret(secret: { name: string; origins?: OriginRule[] }, address: string): string | undefined {
  const { name, origins } = secret;
  if (!origins || matchingRule(origins, address)) return undefined;
  const rules = origins.map((rule) => rule.text).join(', ');
  return `The secret ${name} may not be entered on ${originOf(address) || 'this page'}: ${name}_ORIGINS is ${rules}.`;
}

/** Whether a document's own address is that of the page which the browser shows for a failed load. */
export function isErrorPage(url: string): boolean {
  return url.startsWith('chrome-error:');
}
