// Which deployed Worker a command speaks to.
import { join } from "node:path";
import { Failure } from "./command.ts";
import { readEnvironment, readVarsFile } from "./input.ts";
import { project } from "./project.ts";

export interface Target {
  url: string;
  key: string;
}

function targetOf(url: string, keys: string | undefined): Target {
  const address = URL.parse(url);
  if (!address || !/^https?:$/.test(address.protocol)) throw new Failure("The Worker's URL must start with https://");
  // While a key is being rotated the setting is a list, and any member will do.
  const [key = ""] = keys?.split(",") ?? [];
  // Any other character would make `fetch` throw an error that quotes the key.
  if (!/^[ -~]+$/.test(key)) throw new Failure("Set ADMIN_KEY in the environment to the Worker's admin key.");
  return { url: (address.origin + address.pathname).replace(/\/+$/, ""), key };
}

/** A key from a deployment's file goes only to the address in that file. */
export function chooseTarget(env: string | undefined, url: string | undefined): Target {
  if (env && url) throw new Failure("Give --env or --url, not both.");
  const { TALLYHOOK_URL, ADMIN_KEY } = readEnvironment(["TALLYHOOK_URL", "ADMIN_KEY"]);
  const given = env ? undefined : (url ?? TALLYHOOK_URL);
  if (given) return targetOf(given, ADMIN_KEY);

  const name = `.secrets.${env ?? "test"}`;
  const deployed = readVarsFile(join(project, name));
  if (!deployed.TALLYHOOK_URL) {
    throw new Failure(`${name} names no Worker. Deploy one, or give --url and set ADMIN_KEY in the environment.`);
  }
  return targetOf(deployed.TALLYHOOK_URL, deployed.ADMIN_KEY ?? ADMIN_KEY);
}
