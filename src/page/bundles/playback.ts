export { shiftClock } from '../playback/clock.ts';
export { playSockets } from '../playback/sockets.ts';
