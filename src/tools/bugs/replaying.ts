import type { Bug } from '../../bugs/format.ts';
import { type ReplayOptions, replay } from '../../bugs/replay.ts';
import type { Host } from '../../session/host.ts';
import { baseUrlFrom, toolboxFor } from '../flows/toolbox.ts';
import type { Registry } from '../registry.ts';

type Options = Omit<ReplayOptions, 'toolboxOf'>;

/** The steps go through the same pipeline as any call. */
export function replayWithTools(bug: Bug, reader: Host, registry: Registry, { baseUrl, ...options }: Options) {
  return replay(bug, reader, {
    ...options,
    baseUrl: baseUrl === undefined ? undefined : baseUrlFrom(baseUrl),
    toolboxOf: (host) => toolboxFor(host, registry),
  });
}
