/** A short procedure over our tools. */
export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: { name: string; description: string; required?: boolean }[];
  /** It is offered only where the server lists these tools. */
  needs: string[];
  write(given: Record<string, string | undefined>): string;
}

export function procedure(goal: string, steps: string[]): string {
  return [goal, '', ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n');
}
