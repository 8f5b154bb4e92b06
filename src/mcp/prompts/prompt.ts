/** An MCP prompt: numbered steps that tell an agent how to do a job with our tools. */
export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: { name: string; description: string; required?: boolean }[];
  /** The prompt is offered only if the server lists all of these tools. */
  needs: string[];
  write(given: Record<string, string | undefined>): string;
}

export function procedure(goal: string, steps: string[]): string {
  return [goal, '', ...steps.map((step, index) => `${index + 1}. ${step}`)].join('\n');
}
