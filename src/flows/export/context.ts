import type { TargetHint } from '../../page/protocol.ts';
import type { Step } from '../format.ts';
import { awaited, markedPathBelow, type Options, objectCode, textCode } from './code.ts';
import { locateOne, locateSighting, type Query } from './locators.ts';
import type { Names } from './variables.ts';

/** The arguments of any step, once its tool has checked them. */
export type Args = Step['args'] & Partial<Query> & { timeout_ms?: number };

/** Playwright takes a timeout of 0 as no limit, and a very short one can end before its first check. */
const MIN_TIMEOUT_MS = 500;

/** What all the steps of a test share. */
export interface TestContext {
  /** The flow's first web address. */
  start: URL | undefined;
  names: Names;
  hintFor(selector: string): TargetHint | undefined;
}

/** What the statements of one step are written with. */
export class StepContext {
  readonly timeout: number | undefined;

  constructor(
    readonly args: Args,
    /** The identifier of the step's page. */
    readonly page: string,
    readonly test: TestContext,
  ) {
    this.timeout = args.timeout_ms === undefined ? undefined : Math.max(args.timeout_ms, MIN_TIMEOUT_MS);
  }

  hintFor(selector: string | undefined): TargetHint {
    return (selector !== undefined && this.test.hintFor(selector)) || {};
  }

  one(query: Args = this.args, mayBeHidden = false): string {
    return locateOne(this.page, query as Query, this.hintFor(query.selector), { mayBeHidden });
  }

  /** The field or list that takes the input, which the selector may only be near. */
  control(query: Args = this.args, mayBeHidden = false): string {
    const hint = this.hintFor(query.selector);
    return hint.control ? locateSighting(this.page, hint.control, hint) : this.one(query, mayBeHidden);
  }

  /** A statement that calls a method, with the step's timeout among its options. */
  act(subject: string, method: string, first?: string, options: Options = {}): string {
    return awaited(`${subject}.${method}`, first, objectCode({ ...options, timeout: this.timeout }));
  }

  address(text: unknown): string {
    const path = markedPathBelow(this.test.start, String(text));
    if (path === undefined) return textCode(text);
    return path === '' ? 'BASE_URL' : `BASE_URL + ${textCode(path)}`;
  }

  /** The quiet period that the step asks for. */
  settling(): string[] {
    return this.args.settle_ms ? [awaited(`${this.page}.waitForTimeout`, `${this.args.settle_ms}`)] : [];
  }
}
