import { MASK } from '../core/text.ts';

const CREDENTIAL_NAME =
  /pass(?:word|wd|phrase|code)?$|pwd|secret|token|auth(?!or(?:$|[^i]))|cookie|session|credential|signature|jwt|csrf|xsrf|api[-_]?key|(?:^|[-_])(?:key|sig|sid|code|otp|pin)$/i;
const JWT_PARTS = [
  // Trying only the first `eyJ` of a word keeps the search linear.
  /eyJ(?<!eyJ[\w-]*?eyJ)/,
  // After a letter it could be code, such as `keyJsonData.length.toFixed`, so there the payload must be JSON too.
  /(?:(?<![A-Za-z]eyJ)|(?<=%[\dA-Fa-f]{2}eyJ)|(?=[\w-]+\.eyJ))/,
  // A plain `*`, unlike `{5,}`, does not overflow the stack on megabytes of base64.
  /[\w-]{5}[\w-]*\.[\w-]{5,}\.[\w-]*/,
];
export const JWT = new RegExp(JWT_PARTS.map(({ source }) => source).join(''), 'g');

/** Whether a header, parameter or key is named like one that holds a credential. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
}

/** A shorter value, such as `lang=en`, is a setting, unless its name or HttpOnly says otherwise. */
export const MIN_PRIVATE_COOKIE_CHARS = 8;

export function isPrivateCookie(cookie: { name: string; value: string; httpOnly: boolean }): boolean {
  return cookie.value.length >= MIN_PRIVATE_COOKIE_CHARS || cookie.httpOnly || isCredentialName(cookie.name);
}

/** Masks user information, credential parameters and JWTs in an address, or in text that holds addresses. */
export function maskCredentials(text: string): string {
  return text
    .replace(/(?<=:\/\/)[^\s/@]{1,300}@/g, `${MASK}@`)
    .replace(/([?&#;])([^=&#\s?]{1,100})=([^&#\s]+)/g, (whole, before, name) =>
      isCredentialName(name) ? `${before}${name}=${MASK}` : whole,
    )
    .replace(JWT, MASK);
}

export function maskHeaders(headers: Record<string, string>): Record<string, string> {
  const masked = Object.entries(headers).map(([name, value]) => [
    name,
    isCredentialName(name) ? MASK : maskCredentials(value),
  ]);
  return Object.fromEntries(masked);
}

/** Drops the query and the fragment of every address in a text, keeping a stack frame's line and column. */
export function withoutQueries(text: string): string {
  return text.replace(/(\b(?:https?|wss?|file):\/\/[^\s?#]*)[?#]\S*?(?=(?::\d+:\d+)?[)'"]?(?:\s|$))/g, '$1');
}
