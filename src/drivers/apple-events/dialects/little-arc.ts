import type { Deadline } from '../../../core/deadline.ts';
import { ToolError } from '../../../core/errors.ts';
import type { DriverContext } from '../context.ts';
import { ensureRunning } from '../open.ts';
import { waitUntilIdle } from '../person.ts';

export async function openLittleArc(context: DriverContext, url: string, deadline: Deadline): Promise<void> {
  if (!context.dialect.newTab.acceptedUrl.test(url)) {
    throw new ToolError('unsupported', 'Little Arc opens only http, https and file URLs. Leave out little_arc.');
  }
  await waitUntilIdle(context, deadline);
  await ensureRunning(context, deadline);
  await context.bridge.change('makeLittleArc', { url }, deadline);
}
