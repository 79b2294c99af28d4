// tallyhook shards export.
import { existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import type { TallyhookAdmin } from "../../client/src/admin.ts";
import type { Export } from "../../client/src/schema.ts";
import type { TargetFlags } from "../cli/options.ts";
import { Failure, step } from "../lib/command.ts";
import { withProgress } from "../lib/progress.ts";
import { userPath, version } from "../lib/project.ts";
import { withAdmin } from "./connection.ts";
import { asLine, type End, FORMAT, type Header } from "./file.ts";

/** Reads every shard, and shows how many have been read. The Worker waits 20 seconds for each next request. */
export async function readShards(admin: TallyhookAdmin, take: (reply: Export) => Promise<void>): Promise<void> {
  let reply = await admin.exportShards();
  const count = reply.handovers?.length ?? 0;
  await withProgress(count, async (advance) => {
    let finished = 0;
    for (; reply.next_cursor; reply = await admin.exportShards({ cursor: reply.next_cursor })) {
      await take(reply);
      const shard = reply.pages[0]?.shard ?? finished;
      advance(shard - finished);
      finished = shard;
    }
    advance(count - finished);
  });
}

export async function exportShards(name: string, flags: TargetFlags): Promise<void> {
  const [path, partial] = [userPath(name), userPath(`${name}.partial`)];
  if (existsSync(path)) throw new Failure(`${name} exists already. Choose another name.`);
  // Only its owner may read it, because it holds e-mail addresses and whatever the app has put in the ledger.
  const file = await open(partial, "w", 0o600).catch(() => Promise.reject(new Failure(`${name} cannot be written.`)));
  const write = (line: Header | End | object): Promise<void> => file.appendFile(asLine(line));
  let rows = 0;
  try {
    await withAdmin(flags, async (admin) => {
      const exported_at = new Date().toISOString();
      step("Exporting the shards. Each answers 503 while it is read");
      await readShards(admin, async ({ handovers, pages }) => {
        if (handovers) await write({ format: FORMAT, version, exported_at, handovers });
        for (const page of pages) await write(page);
        rows += pages.reduce((sum, page) => sum + page.rows.length, 0);
      });
    });
    await write({ rows_in_all: rows });
    await file.close();
    await rename(partial, path);
  } finally {
    await file.close();
    await rm(partial, { force: true });
  }
  console.log(`Wrote ${rows} rows to ${name}. D1 is not in it: see docs/backups.md.`);
}
