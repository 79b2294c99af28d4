import { json } from "./http.ts";

export interface Setup {
  ok: boolean;
  /** The first release has none. */
  version?: string;
  checks: { name: string; status: "ok" | "warning" | "failed"; detail: string }[];
}

export function readSetup(url: string, adminKey: string): Promise<Setup> {
  return json<Setup>(`${url}/v1/admin/setup`, { headers: { authorization: `Bearer ${adminKey}` } });
}

/** Asks the Worker to check its own set-up, and prints the answer. */
export async function checkSetup(url: string, adminKey: string): Promise<boolean> {
  const { ok, version, checks } = await readSetup(url, adminKey);
  if (version) console.log(`    Tallyhook ${version}`);
  for (const { name, status, detail } of checks) console.log(`    ${status.padEnd(8)}${name}: ${detail}`);
  return ok;
}
