import { appendFile, chmod } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, ToolError } from '../core/errors.ts';
import { makePrivateFolder } from '../core/files.ts';

/** It has no field for arguments, so the log never holds a typed value or a script. */
interface AuditRecord {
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

  /** The log is tried at start-up, because a failure after a call could no longer stop that call. */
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
