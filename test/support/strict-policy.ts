import type { PageOptions, Site } from './site.ts';

/** The arguments of `app.open` for a page whose Content Security Policy lets no script in but its own. */
export function underStrictPolicy(site: Site, html: string, script: string): [string, PageOptions] {
  const source = site.file(script, 'text/javascript');
  return [`${html}<script src="${source}"></script>`, { headers: { 'content-security-policy': "script-src 'self'" } }];
}
