import { z } from 'zod/v3';
import { NAME, VARIABLES } from './format.ts';

export const ENVIRONMENT_VERSION = 1;

function isBaseUrl(text: string): boolean {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  return url !== undefined && /^https?:$/.test(url.protocol) && !url.username && !url.password && !/[?#]/.test(text);
}

export const BASE_URL = z
  .string()
  .refine(isBaseUrl, 'Give an http or https address with no user, password, query or fragment');

export const ENVIRONMENT = z
  .object({
    version: z.literal(ENVIRONMENT_VERSION),
    name: NAME,
    baseUrl: BASE_URL.optional(),
    variables: VARIABLES.default({}),
    /** Arguments of the emulate tool, for every tab of a flow. */
    emulate: z.record(z.unknown()).optional(),
  })
  .strict();

export type Environment = z.output<typeof ENVIRONMENT>;
