import type { Operation } from './operations.ts';

export interface Credential {
  in: string;
  name: string;
  /** It names the secret. */
  value: string;
  secret: string;
}

/** The prefix keeps a specification from naming a secret that was meant for something else. */
function secretNameOf(scheme: string): string {
  const name = scheme
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z\d]+/g, '_')
    .toUpperCase();
  return name.startsWith('API_') ? name : `API_${name}`;
}

function credentialFor({ name, scheme }: Operation['security'][number][number]): Credential[] {
  const secret = secretNameOf(name);
  const value = `{{secret:${secret}}}`;
  if (scheme.type === 'apiKey') return [{ in: String(scheme.in), name: String(scheme.name), value, secret }];
  if (!/^(?:basic|http|oauth2|openIdConnect)$/.test(String(scheme.type))) return [];
  const word = String(scheme.type === 'basic' ? 'basic' : (scheme.scheme ?? 'bearer')).replace(/[^\w-]/g, '');
  const capitalised = word.replace(/^./, (first) => first.toUpperCase());
  return [{ in: 'header', name: 'Authorization', value: `${capitalised} ${value}`, secret }];
}

/** Of an operation's ways to sign in: one whose secrets are set, else none if that is allowed, else the first. */
export function credentialsOf({ security }: Operation, isSet: (secret: string) => boolean): Credential[] {
  const ways = security.map((schemes) => schemes.flatMap(credentialFor));
  const ready = ways.find((way) => way.length > 0 && way.every(({ secret }) => isSet(secret)));
  if (ready || security.some((schemes) => schemes.length === 0)) return ready ?? [];
  return ways.find((way) => way.length > 0) ?? [];
}
