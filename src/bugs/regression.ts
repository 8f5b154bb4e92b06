import escapeRegExp from 'escape-string-regexp';
import { ToolError } from '../core/errors.ts';
import { unusedName } from '../core/text.ts';
import { afterSetup } from '../flows/composition.ts';
import { PLACEHOLDER } from '../flows/fingerprint.ts';
import type { Step } from '../flows/format.ts';
import { entriesOf } from '../flows/steps.ts';
import { rewriteStep, secretsOf } from '../flows/variables.ts';
import type { Bug } from './format.ts';

/** The header and the claims of the unsigned JWT whose last part is a placeholder. */
const JWT_START = /eyJhbGciOiJub25lIn0\.[\w-]+\./;

interface Replacement {
  step: number;
  /** What the step now has in place of the placeholder. */
  reference: string;
  /** What was masked there, such as `cookie session`. */
  masked: string;
}

/** Names the masked values in a bug's steps. One value gets one name throughout. */
class References {
  readonly replacements: Replacement[] = [];
  readonly #pattern: RegExp;
  readonly #secrets = new Map<string, string>();
  readonly #variables = new Map<string, string>();

  constructor(private readonly bug: Bug) {
    const placeholders = bug.about.masked.map((each) => each.standIn).filter(Boolean);
    const asPattern = (text: string) => (/^\d+$/.test(text) ? `(?<!\\d)${text}(?!\\d)` : escapeRegExp(text));
    // Digits that follow a placeholder are the step's own, so the known ones are tried before the general form.
    const forms = [...placeholders.sort((a, b) => b.length - a.length).map(asPattern), PLACEHOLDER.source];
    this.#pattern = new RegExp(`\\{\\{\\s*secret:[^{}]*\\}\\}|(?:${JWT_START.source})?(${forms.join('|')})`, 'g');
  }

  #maskOf(placeholder: string) {
    return this.bug.about.masked.find((each) => each.standIn === placeholder);
  }

  #secretFor(placeholder: string): string {
    const { kind, name = '' } = this.#maskOf(placeholder) ?? {};
    const isNamed = (kind === 'secret' || this.bug.about.standIns[name] === placeholder) && /^[\w.-]+$/.test(name);
    const known = isNamed ? name : this.#secrets.get(placeholder);
    const words = name.toUpperCase().match(/[A-Z\d]+/g) ?? ['MASKED'];
    const taken = [...secretsOf(this.bug.flow.steps), ...this.#secrets.values()];
    const chosen = known ?? unusedName(words.join('_'), (each) => taken.includes(each));
    this.#secrets.set(placeholder, chosen);
    return `{{secret:${chosen}}}`;
  }

  #variableFor(placeholder: string): string {
    const name = this.#variables.get(placeholder) ?? `MASKED_${this.#variables.size + 1}`;
    this.#variables.set(placeholder, name);
    return `{{${name}}}`;
  }

  get variables(): string[] {
    return [...this.#variables.values()];
  }

  /** A secret is filled only in text that is entered, so any other place gets a variable. `key` names the argument. */
  replaceIn(text: string, step: number, key: string, isEntered = false): string {
    // An origin is never masked, and its port can look like the placeholder of a number.
    const [origin = ''] = (key === 'url' && /^\w+:\/\/[^/?#]*/.exec(text)) || [];
    const rest = text.slice(origin.length).replace(this.#pattern, (whole, placeholder?: string) => {
      if (placeholder === undefined) return whole;
      const mask = this.#maskOf(placeholder);
      const masked = mask ? `${mask.kind} ${mask.name}` : 'value';
      if (key === 'code' && !isEntered) {
        const problem = `the script of step ${step} holds the masked ${masked}, and a script takes no secret or variable`;
        throw new ToolError(
          'unsupported',
          `No flow was saved: ${problem}. Enter the value with fill, and capture again.`,
        );
      }
      const reference = isEntered ? this.#secretFor(placeholder) : this.#variableFor(placeholder);
      const isListed = this.replacements.some((each) => each.step === step && each.reference === reference);
      if (!isListed) this.replacements.push({ step, reference, masked });
      return reference;
    });
    return origin + rest;
  }
}

/** The bug as if the steps of its setups were the first of its flow. */
export function withSetupsInlined({ setups = [], ...bug }: Bug): Bug {
  const steps: Step[] = [];
  for (const flow of [...setups, bug.flow]) steps.push(...afterSetup(steps, flow.steps));
  const failedIndex = bug.failure.failedIndex + steps.length - bug.flow.steps.length;
  return { ...bug, flow: { ...bug.flow, setup: undefined, steps }, failure: { ...bug.failure, failedIndex } };
}

/** A bug's steps with a secret or a variable for each placeholder, which a real server would refuse. */
export function regressionSteps(bug: Bug) {
  const references = new References(bug);
  const steps = structuredClone(bug.flow.steps).map((step, index): Step => {
    for (const { holder, key } of entriesOf(step)) {
      if (typeof holder[key] === 'string') holder[key] = references.replaceIn(holder[key], index, key, true);
    }
    return rewriteStep(step, (text, key) => references.replaceIn(text, index, key));
  });
  return { steps, replaced: references.replacements, variables: references.variables };
}
