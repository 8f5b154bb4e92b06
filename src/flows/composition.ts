import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { ToolError } from '../core/errors.ts';
import { readDocument } from './documents.ts';
import { type Flow, isInclusion, MAX_STEPS, SAVED_FLOW, type SavedFlow, type Step } from './format.ts';
import { flowStore } from './json-store.ts';
import { pictureOf } from './steps.ts';
import { fillSomeVariables } from './variables.ts';

/** A flow with the steps of those that it includes in place, and with absolute paths for its files. */
export interface ComposedFlow {
  flow: Flow;
  path: string;
  setup?: ComposedFlow;
  /** Where each step is written, for an error. */
  places: string[];
}

/** One of the flows that led to the one being read. */
type Link = { name: string; path: string };

/** The local files that a step names. */
export function filesOf({ tool, args: { paths } }: Step): string[] {
  return tool === 'upload_file' && Array.isArray(paths) ? paths.map(String) : [];
}

export function withFilesMoved(step: Step, move: (path: string) => string): Step {
  const paths = filesOf(step).map((path) => (path.startsWith('{{') ? path : move(path)));
  const picture = pictureOf(step);
  if (picture) return { ...step, args: { ...step.args, screenshot: move(picture) } };
  return paths.length > 0 ? { ...step, args: { ...step.args, paths } } : step;
}

/** A relative path is read from the flow's folder. */
function withAbsoluteFiles(step: Step, folder: string): Step {
  return withFilesMoved(step, (path) => resolve(folder, path));
}

/** A file in or below the flow's folder is named from there, so that the flow works in any checkout. */
export function withRelativeFiles(step: Step, folder: string): Step {
  return withFilesMoved(step, (path) => {
    const below = relative(folder, path);
    return isAbsolute(path) && !below.startsWith('..') && !isAbsolute(below) ? below.replaceAll('\\', '/') : path;
  });
}

function opensTab({ tool, args, downloads }: Step): boolean {
  return tool === 'open_url' && !downloads && args.new_tab !== false;
}

/** Makes each `tab` count the tabs that the earlier steps have opened too. */
function renumberedAfter(earlier: Step[], steps: Step[]): Step[] {
  const usesTab = ({ tool }: Step) => tool !== 'http_request';
  const before = earlier.filter(usesTab);
  const first = steps.find(usesTab);
  const opened = before.filter((step, index) => index === 0 || opensTab(step) || step.opensTab).length;
  const staysInTab = before.length > 0 && first !== undefined && !opensTab(first);
  return steps.map((step) => (step.tab ? { ...step, tab: step.tab + opened - Number(staysInTab) } : step));
}

/** For steps that follow those of their setup in one list. They begin in its tab, which has its `sessionStorage`. */
export function afterSetup(setup: Step[], steps: Step[]): Step[] {
  const hasTab = setup.some(opensTab) && !setup.some(({ tool }) => tool === 'close_tab');
  const first = steps.findIndex(({ tool }) => tool !== 'http_request');
  const continued = steps.map((step, index) =>
    hasTab && index === first && opensTab(step) ? { ...step, args: { ...step.args, new_tab: false } } : step,
  );
  return renumberedAfter(setup, continued);
}

/** Reads flows together with those that they name. Each file is read once. */
export class Composer {
  /** The paths of the flows that another one includes. */
  readonly included = new Set<string>();
  readonly #composed = new Map<string, ComposedFlow>();
  readonly #namesByFolder = new Map<string, Set<string>>();

  constructor(private readonly flowsDir: string) {}

  /** A name is sought beside the flow that gives it, and then among the saved flows. */
  async #storeWith(name: string, folder: string) {
    const beside = flowStore(folder);
    const names = this.#namesByFolder.get(folder) ?? new Set(await beside.names());
    this.#namesByFolder.set(folder, names);
    return names.has(name) ? beside : flowStore(this.flowsDir);
  }

  /** `chain` has the flows that led here. The last of them gives the name, at `place`. */
  async #named(name: string, place: string, chain: Link[]): Promise<ComposedFlow> {
    const { path: givenIn } = chain.at(-1) as Link;
    const refuse = (why: string, details = {}) =>
      new ToolError('invalid_file', `${givenIn} cannot be used. ${place}: ${why}`, details);
    const store = await this.#storeWith(name, dirname(givenIn));
    const path = store.pathOf(name);
    const circleStart = chain.findIndex((link) => link.path === path);
    if (circleStart >= 0) {
      const circle = [...chain.slice(circleStart).map((link) => link.name), name].join(' -> ');
      throw refuse(`These flows form a circle: ${circle}.`, { isCircle: true });
    }
    const known = this.#composed.get(path);
    if (known) return known;
    const saved = await store.get(name).catch((error: ToolError) => {
      throw refuse(error.message);
    });
    return this.compose(saved, path, chain);
  }

  async compose(saved: SavedFlow, path: string, outer: Link[] = []): Promise<ComposedFlow> {
    const chain = [...outer, { name: saved.name, path }];
    const refuse = (why: string) => new ToolError('invalid_file', `${path} cannot be used. ${why}.`);
    let setup = saved.setup === undefined ? undefined : await this.#named(saved.setup, 'setup', chain);
    let { hints } = saved;
    const steps: Step[] = [];
    const places: string[] = [];
    for (const [index, step] of saved.steps.entries()) {
      if (!isInclusion(step)) {
        steps.push(withAbsoluteFiles(step, dirname(path)));
        places.push(`steps[${index}]`);
        continue;
      }
      const inner = await this.#named(step.use, `steps[${index}]`, chain);
      this.included.add(inner.path);
      if (setup && inner.setup && setup.path !== inner.setup.path) {
        throw refuse(`steps[${index}]: ${step.use} has the setup ${inner.flow.setup}, and this flow has another`);
      }
      setup ??= inner.setup;
      hints = inner.flow.hints ? { ...inner.flow.hints, ...hints } : hints;
      const values = new Map(Object.entries(step.with ?? {}));
      const filled = inner.flow.steps.map((each) => fillSomeVariables(each, (name) => values.get(name)));
      steps.push(...renumberedAfter(steps, filled));
      places.push(...inner.places.map((place) => `steps[${index}] uses ${inner.path}, ${place}`));
      if (steps.length > MAX_STEPS) throw refuse(`With the flows that it includes, it has over ${MAX_STEPS} steps`);
    }
    const composed: ComposedFlow = { flow: { ...saved, setup: setup?.flow.name, steps, hints }, path, setup, places };
    this.#composed.set(path, composed);
    return composed;
  }

  /** A saved flow, or the one in `file`. */
  async load({ name, file }: { name: string; file?: string }): Promise<ComposedFlow> {
    const store = flowStore(this.flowsDir);
    const path = file === undefined ? store.pathOf(name) : resolve(file);
    const known = this.#composed.get(path);
    return known ?? this.compose(await (file === undefined ? store.get(name) : readDocument(SAVED_FLOW, file)), path);
  }
}
