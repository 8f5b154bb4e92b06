import { appendFile, chmod } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, ToolError } from '../core/errors.ts';
import { makePrivateFolder } from '../core/files.ts';

/** It has no field that a value or a script could go in. */
export interface AuditRecord {
  time: string;
  requestId: string;
  tool: string;
  tab: string | null;
  origin: string | null;
  /** `ok`, or the error code. */
  outcome: string;
  durationMs: number;
}

export class AuditLog {
  private constructor(private readonly path: string) {}

  /** A log that cannot be written stops start-up, and not a call that has already happened. */
  static async open(path: string): Promise<AuditLog> {
    try {
      await makePrivateFolder(dirname(path));
      await appendFile(path, '', { mode: 0o600 });
      await chmod(path, 0o600);
      return new AuditLog(path);
    } catch (error) {
      throw new ToolError('invalid_arguments', `ARC_MCP_AUDIT_LOG: ${path} cannot be written: ${messageOf(error)}.`);
    }
  }

  async write(record: AuditRecord): Promise<void> {
    await appendFile(this.path, `${JSON.stringify(record)}\n`, { mode: 0o600 }).catch((error: unknown) => {
      console.error(`ARC_MCP_AUDIT_LOG: a record of ${record.tool} was lost: ${messageOf(error)}`);
    });
  }
}
