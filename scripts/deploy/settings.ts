// Has a local Worker judge the settings, because the deployed one would refuse every request if one were invalid.
import { ADMIN_KEY, API_KEY, startWorker } from "../../dev/worker.ts";
import { Failure } from "../lib/command.ts";
import { readSetup } from "../lib/setup-check.ts";

/** The others can be judged only together with the keys and bindings of the deployed Worker. */
const JUDGED_ALONE: string[] = ["FREE_PLAN", "GRACE_DAYS", "PAYLOAD_RETENTION_DAYS", "DATABASE_LIMIT_MB"];

export async function checkSettings(settings: Record<string, unknown>): Promise<void> {
  const given = Object.entries(settings).filter(([name]) => JUDGED_ALONE.includes(name));
  if (given.length === 0) return;
  const asText = given.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]);
  const worker = await startWorker({ vars: { ...Object.fromEntries(asText), API_KEY, ADMIN_KEY } });
  const { checks } = await readSetup(worker.url, ADMIN_KEY).finally(worker.stop);
  const failed = checks.find(({ name, status }) => name === "settings" && status === "failed");
  if (failed) throw new Failure(`Nothing was changed. ${failed.detail}`);
}
