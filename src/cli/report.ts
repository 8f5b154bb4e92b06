import { toFailure } from '../core/errors.ts';
import { printable } from '../flows/reports/markup.ts';
import { failureAsJson } from '../privacy/output.ts';

export type Lines = (string | false | undefined)[];
/** `--json` prints `result`, and otherwise `lines` are printed. */
export type Report = { result: object; lines: Lines; isNegative?: boolean };

export function section(title: string, lines: string[] = []): Lines {
  return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line.replaceAll('\n', '\n    ')}`)] : [];
}

export const textOf = (lines: Lines) => printable(lines.filter((line) => typeof line === 'string').join('\n'));

/** Gives the exit code of an error, which is 2 because 1 is a negative result. */
export function printFailure(error: unknown, asJson = false): number {
  if (asJson) console.log(failureAsJson(error));
  console.error(printable(toFailure(error).error));
  return 2;
}

/** Runs a command, prints its report and gives the exit code. */
export async function printReport(command: () => Promise<Report>, asJson = false): Promise<number> {
  try {
    const { result, lines, isNegative } = await command();
    console.log(asJson ? JSON.stringify({ ok: true, ...result }) : textOf(lines));
    return isNegative ? 1 : 0;
  } catch (error) {
    return printFailure(error, asJson);
  }
}
