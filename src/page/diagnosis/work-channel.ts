/** The watcher may start before our own world does, so the events that pass between them have fixed names. */
export const WORK_ASKED = 'arc-control-work-asked';
export const WORK_TOLD = 'arc-control-work-told';
