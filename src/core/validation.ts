import { z } from 'zod/v3';

/** Zod also counts each member of a union that does not fit, so valid input has some issues on the way. */
const MAX_ISSUES = 10_000;

/** Like `safeParse`, but it gives up on input that is full of mistakes, each of which takes time and memory. */
export function validate<Schema extends z.ZodTypeAny>(
  schema: Schema,
  input: unknown,
  wording: z.ZodErrorMap = (_, { defaultError }) => ({ message: defaultError }),
): z.SafeParseReturnType<unknown, z.output<Schema>> {
  const issues: z.ZodIssue[] = [];
  const errorMap: z.ZodErrorMap = (issue, context) => {
    const { message } = wording(issue, context);
    if (issues.push({ ...issue, message }) > MAX_ISSUES) throw new z.ZodError(issues);
    return { message };
  };
  try {
    return schema.safeParse(input, { errorMap });
  } catch (error) {
    if (error instanceof z.ZodError) return { success: false, error };
    throw error;
  }
}
