// The tarball, as somebody with an empty project gets it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { ADMIN_KEY, API_KEY } from "../../dev/worker.ts";
import { root } from "../../scripts/lib/command.ts";
import { scratch } from "../../tests/scripts/support.mjs";
import { snippet } from "./snippets.mjs";
import { useStack } from "./support.mjs";

const world = useStack();

const program = (url) => `
import { type Account, InsufficientCreditsError, isNotification, type Notification, Tallyhook, verifyNotification } from "tallyhook";
import { TallyhookAdmin } from "tallyhook/admin";
import { createHandler } from "tallyhook/handler";

const billing = new Tallyhook({ url: "${url}", apiKey: "${API_KEY}" });
await billing.grant("ada", { amount: 10 });
const { result } = await billing.withHold("ada", { amount: 4 }, () => "a poem");
const account: Account = await billing.getAccount("ada");
const refusal: unknown = await billing.spend("ada", { amount: 7 }).catch((error: unknown) => error);
console.log(result.toUpperCase(), account.credits.available, refusal instanceof InsufficientCreditsError && refusal.available);

const handler = createHandler({ billing, origin: "https://app.test", account: () => "ada" });
const admin = new TallyhookAdmin({ url: "${url}", adminKey: "${ADMIN_KEY}" });
console.log((await handler(new Request("https://app.test/account"))).status, (await admin.getAccountDetail("ada")).seen);

// A program that knows only account.updated, and looks at no type, must go on compiling.
export async function revisionOf(request: Request): Promise<number> {
  const notification: Notification = await verifyNotification(request, "whsec_AA");
  return notification.type === "not.yet.invented" ? 0 : notification.data.revision;
}

export async function figureOf(request: Request): Promise<number> {
  const notification = await verifyNotification(request, "whsec_AA");
  if (isNotification(notification, "balance.low")) return notification.data.threshold;
  if (isNotification(notification, "recharge.failed")) return notification.data.reason.length;
  // @ts-expect-error Only balance.low has a threshold.
  return notification.data.threshold;
}

export function mistakes(): void {
  // @ts-expect-error An amount is a number.
  billing.spend("ada", { amount: "7" });
  // @ts-expect-error There is no such field.
  account.credits.availble;
}
`;

const RENDER = `
import { renderToString } from "react-dom/server";
console.log(renderToString(<BillingPage userId="ada" />));
`;

test("the packed client installs, type-checks and runs in an empty project", async (t) => {
  const cwd = scratch(t);
  const run = async (file, ...args) => (await promisify(execFile)(file, args, { cwd })).stdout;
  await run("npm", "pack", join(root, "client"));
  const [tarball] = readdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  await run("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  assert.deepEqual(
    readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith(".")),
    ["tallyhook"],
  );

  writeFileSync(join(cwd, "main.ts"), program(world.worker.url));
  await run(
    join(root, "node_modules/.bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--skipDefaultLibCheck",
    "main.ts",
  );
  assert.equal(await run(process.execPath, "main.js"), "A POEM 6 6\n403 true\n");

  await t.test("with React added, the page of docs/react.md type-checks and renders on a server", async () => {
    mkdirSync(join(cwd, "node_modules/@types"));
    for (const name of ["react", "react-dom", "@types/react", "@types/react-dom"]) {
      symlinkSync(join(root, "node_modules", name), join(cwd, "node_modules", name));
    }
    writeFileSync(join(cwd, "page.tsx"), snippet("react.md", "Set up", "tsx") + RENDER);
    await run(
      join(root, "node_modules/.bin/tsc"),
      "--strict",
      "--module",
      "nodenext",
      "--jsx",
      "react-jsx",
      "--skipLibCheck",
      "page.tsx",
    );
    assert.match(await run(process.execPath, "page.js"), /Loading the plans/);
    assert.match(readFileSync(join(cwd, "node_modules/tallyhook/dist/react/index.js"), "utf8"), /^"use client";$/m);
  });
});
