import type { App } from './app.ts';

export interface AppProcess {
  pid: number;
  /** As `ps` prints it. */
  started: string;
  flags: string;
}

let launches = 0;

/** Each is a second younger than the last, and process ids wrap around. */
export function newProcess(flags = ''): AppProcess {
  launches++;
  const [weekday, day, month, year, time] = new Date(Date.UTC(2026, 0, 10, 0, 0, launches)).toUTCString().split(/,? /);
  return { pid: 90_000 - launches * 2, started: `${weekday} ${month} ${day} ${time} ${year}`, flags };
}

/** The Mac around the browser: its processes, the clock of the person's last input, and notifications. */
export class Mac {
  /** Copies of the browser that tools have started. */
  otherCopies: AppProcess[] = [];
  notifications: { title: string; message: string }[] = [];
  /** By CoreGraphics' type of event, in epoch milliseconds. */
  lastInputAt = new Map<number, number>();
  #app: App;

  constructor(app: App) {
    this.#app = app;
  }

  get processes() {
    return [...(this.#app.running ? [this.#app.process] : []), ...this.otherCopies];
  }

  /** 0 is an app with a Dock icon. */
  activationPolicy(pid: number) {
    const found = this.processes.find((each) => each.pid === pid);
    return found && (found.flags.includes('--headless') ? 2 : 0);
  }

  idleSeconds(type: number) {
    if (!this.#app.settings.idleClock) throw new Error('The idle clock cannot be read.');
    // One report has the clock for any kind of input stuck.
    return type === 0xffffffff ? 0 : (Date.now() - (this.lastInputAt.get(type) ?? 0)) / 1000;
  }

  /** The output of `ps -axww -o pid=,lstart=,command=`. */
  listProcesses() {
    if (!this.#app.settings.allowsPs) throw new Error('ps: Operation not permitted');
    const { name } = this.#app.scripting;
    const contents = `/Applications/${name}.app/Contents`;
    const helper = `${contents}/Frameworks/Helpers/${name} Helper.app/Contents/MacOS/${name} Helper --type=renderer`;
    const lines = this.processes.flatMap(({ pid, started, flags }) => [
      `${pid + 1} ${started}     ${helper}`,
      `${pid} ${started}     ${contents}/MacOS/${name} ${flags}`.trim(),
    ]);
    const mention = `  412 Thu Jan  1 09:00:00 2026     /bin/sh ${contents}/MacOS/${name} --headless`;
    return [mention, ...lines.sort()].join('\n');
  }

  reset() {
    this.otherCopies = [];
    this.notifications = [];
    this.lastInputAt.clear();
  }
}
