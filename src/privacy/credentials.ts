import { MASK } from '../core/text.ts';

const CREDENTIAL_NAME =
  /pass(?:word|wd|phrase|code)?$|pwd|secret|token|auth(?!or(?:$|[^i]))|cookie|session|credential|signature|jwt|csrf|xsrf|api[-_]?key|(?:^|[-_])(?:key|sig|sid|code|otp|pin)$/i;
const JWT = /eyJ[\w-]{5,}\.[\w-]{5,}\.[\w-]*/g;

/** Whether a header, parameter or key is named like one that holds a credential. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name);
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
