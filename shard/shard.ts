// A shard: a Durable Object that runs a batch of statements as one transaction, as D1 does. It has no rules of its own.
// It is not Rust, so that waking a shard does not have to start the wasm's own code.
import { DurableObject } from "cloudflare:workers";

/** The texts of the files in migrations/, in their order. The build puts them in. */
declare const MIGRATIONS: string[];

/** The index of a statement's text, and its values. */
type Call = [number, (string | number | null)[]];

export interface Answer {
  rows: unknown[][];
  size: number;
  rows_read: number;
  rows_written: number;
}

export class Shard extends DurableObject {
  constructor(state: DurableObjectState, env: Cloudflare.Env) {
    super(state, env);
    this.#migrate();
  }

  /** A shard may sleep through several releases, so it takes all the steps that it has missed when it next starts. */
  #migrate(): void {
    const { storage } = this.ctx;
    storage.sql.exec("CREATE TABLE IF NOT EXISTS shard_migrations (number INTEGER PRIMARY KEY)");
    const { applied } = storage.sql.exec<{ applied: number }>("SELECT count(*) AS applied FROM shard_migrations").one();
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < applied) continue;
      storage.transactionSync(() => {
        storage.sql.exec(migration).toArray();
        storage.sql.exec("INSERT INTO shard_migrations (number) VALUES (?)", index + 1);
      });
    }
  }

  /** `schema` is how many migrations the caller knows. `calls` and the answer are JSON, which crosses into wasm fastest. */
  batch(schema: number, texts: string[], calls: string): string {
    const { storage } = this.ctx;
    const answer: Answer = { rows: [], size: 0, rows_read: 0, rows_written: 0 };
    try {
      storage.transactionSync(() => {
        for (const [text, values] of JSON.parse(calls) as Call[]) {
          const cursor = storage.sql.exec(texts[text] ?? "", ...values);
          // A cursor that is left unread would make the commit fail.
          answer.rows.push(cursor.toArray());
          answer.rows_read += cursor.rowsRead;
          answer.rows_written += cursor.rowsWritten;
        }
      });
    } catch (error) {
      // For some minutes after a deploy, a new Worker can reach a shard that still runs the release before.
      if (schema > MIGRATIONS.length && /no such|has no column/.test(String(error))) {
        throw new Error("it has not been restarted with this release yet", { cause: error });
      }
      throw error;
    }
    answer.size = storage.sql.databaseSize;
    return JSON.stringify(answer);
  }
}
