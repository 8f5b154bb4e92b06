import { onMessage } from '../scripts/main-world.ts';

/** From the library to the shims. `adopt` has them wrap the functions of each window that is new to them. */
export type Order = 'adopt' | 'frame' | 'stop';
/** From the shims to the library. The page has asked for a frame, or a frame has called into the page. */
export type Report = 'wanted' | 'ran';

/** One end of the channel between the library and the shims. A message is delivered before `send` returns. */
export function openChannel<Sent extends string, Heard extends string>(
  names: { outgoing: string; incoming: string },
  listener: (message: Heard) => void,
): (message: Sent) => void {
  onMessage(names.incoming, (message) => listener(message as Heard));
  return (detail) => void dispatchEvent(new CustomEvent(names.outgoing, { detail }));
}
