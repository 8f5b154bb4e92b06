import { z } from 'zod/v3';
import { SECRET_REFERENCE } from '../privacy/secrets.ts';
import { NAME } from './format.ts';

export const ENVIRONMENT_VERSION = 1;
const SECRET_NAME = /(?:passw(?:or)?d|passphrase|pwd|secret|token|api_?key)(?:_?\d+)?$/i;

function isBaseUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/[?#]/.test(text);
}

export const BASE_URL = z
  .string()
  .refine(isBaseUrl, 'Give an http or https address with no user, password, query or fragment');

const VARIABLES = z
  .record(
    z.string().regex(/^[A-Za-z_]\w*$/, "A variable's name has letters, digits and _, and starts with no digit"),
    z.union([z.string().max(10_000), z.number(), z.boolean()]).transform(String),
  )
  .superRefine((variables, context) => {
    for (const [name, value] of Object.entries(variables)) {
      if (!SECRET_NAME.test(name) || String(value).replace(SECRET_REFERENCE, '') === '') continue;
      const message = `It is named like a secret. Put its value in ARC_MCP_SECRETS, and give {{secret:${name}}} here`;
      context.addIssue({ code: 'custom', path: [name], message });
    }
  });

export const ENVIRONMENT = z
  .object({
    version: z.literal(ENVIRONMENT_VERSION),
    name: NAME,
    baseUrl: BASE_URL.optional(),
    variables: VARIABLES.default({}),
  })
  .strict();

export type Environment = z.output<typeof ENVIRONMENT>;
