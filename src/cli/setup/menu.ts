import { ToolError } from '../../core/errors.ts';
import { ask } from '../ask.ts';

interface Menu<Choice> {
  question: string;
  choices: Choice[];
  /** What Enter alone chooses. */
  suggested: Choice[];
  allowsSeveral?: boolean;
}

export const cancelled = () => new ToolError('confirmation_required', 'Nothing was changed.');

/** Asks until the answer is made of the menu's numbers. */
export async function choose<Choice extends { title: string }>(menu: Menu<Choice>): Promise<Choice[]> {
  const { question, choices, suggested, allowsSeveral } = menu;
  console.error([question, ...choices.map(({ title }, index) => `  ${index + 1}. ${title}`)].join('\n'));
  const suggestion = suggested.map((choice) => choices.indexOf(choice) + 1).join(' ');
  for (;;) {
    const answer = await ask(`${allowsSeveral ? 'Numbers' : 'Number'} [${suggestion}]:`);
    if (answer === undefined) throw cancelled();
    const numbers = new Set((answer || suggestion).split(/[\s,]+/).map(Number));
    const chosen = choices.filter((_, index) => numbers.has(index + 1));
    if (chosen.length === numbers.size && (allowsSeveral || chosen.length === 1)) return chosen;
    console.error(`Give ${allowsSeveral ? 'numbers' : 'one number'} from 1 to ${choices.length}.`);
  }
}
