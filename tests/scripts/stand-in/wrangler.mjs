// Plays wrangler's remote commands against an account that is one JSON file. Secrets go on to a local Worker.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const file = process.env.STAND_IN_ACCOUNT;
const account = JSON.parse(readFileSync(file, "utf8"));
const args = process.argv.slice(2);
const line = args.join(" ");
const name = args[2];
const env = args[args.indexOf("--env") + 1];

function refuse(message) {
  console.error(message);
  process.exit(1);
}

function create(list) {
  if (list.includes(name)) refuse(`${name} already exists`);
  list.push(name);
}

/** Wrangler asks only when both its input and its output are a terminal, and then remembers the answer. */
function chooseAccount() {
  if (!account.hasSeveralAccounts || account.chosen || process.env.CLOUDFLARE_ACCOUNT_ID) return;
  account.chosen = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  if (!account.chosen) refuse("More than one account available but unable to select one in non-interactive mode.");
}

/** Reading the configuration takes a second, so it is done only for a file that has routes. */
async function addresses() {
  const config = args.includes("--config") ? args[args.indexOf("--config") + 1] : "wrangler.toml";
  if (!/^routes\b/m.test(readFileSync(config, "utf8"))) return [account.workersDev ?? account.url];
  const { routes, workers_dev } = (await import("wrangler")).unstable_readConfig({ config, env });
  const rendered = routes.map((route) => (route.custom_domain ? `${route.pattern} (custom domain)` : route));
  return workers_dev ? [account.workersDev, ...rendered] : rendered;
}

const commands = {
  whoami: () => account.loggedIn || refuse("Not logged in"),
  "deploy --dry-run": () => {},
  "d1 list": () => console.log(JSON.stringify(account.databases.map((each) => ({ name: each })))),
  "d1 create": () => create(account.databases),
  "queues info": () => account.queues.includes(name) || refuse(`Queue "${name}" does not exist.`),
  "queues create": () => create(account.queues),
  "queues consumer remove": () => {
    const [queue, worker] = args.slice(3);
    if (account.consumers?.[queue] !== worker) refuse(`No worker consumer '${worker}' exists for queue ${queue}`);
    delete account.consumers[queue];
  },
  "d1 migrations apply": () => account.databases.length > 0 || refuse("No such database"),
  deploy: async () => {
    account.deployed = true;
    account.consumers = { [`tallyhook-${env}-jobs`]: `tallyhook-${env}` };
    account.addresses = await addresses();
    if (args.includes("--var")) account.vars = [args[args.indexOf("--var") + 1]];
    const targets = [...account.addresses, "schedule: 0 0 * * *"];
    const report = [{ type: "wrangler-session" }, { type: "deploy", targets }];
    for (const entry of report) appendFileSync(process.env.WRANGLER_OUTPUT_FILE_PATH, `${JSON.stringify(entry)}\n`);
  },
  delete: () => {
    const isConsumer = Object.values(account.consumers).includes(`tallyhook-${env}`);
    if (isConsumer) refuse("Cannot delete this Worker as it is a consumer for a Queue. [code: 10064]");
    account.deployed = false;
  },
  "secret list": () => {
    if (!account.deployed) refuse(`Worker "tallyhook-${env}" (env: ${env}) not found.`);
    console.log(JSON.stringify(Object.keys(account.secrets).map((each) => ({ name: each, type: "secret_text" }))));
  },
  "secret bulk": async () => {
    const body = readFileSync(0, "utf8");
    Object.assign(account.secrets, JSON.parse(body));
    await fetch(`${account.url}/__dev/settings`, { method: "POST", body });
  },
};

account.calls.push(args);
account.inherited ||= Boolean(process.env.STRIPE_SECRET_KEY || process.env.POLAR_ACCESS_TOKEN);
process.on("exit", () => writeFileSync(file, JSON.stringify(account)));

const command = Object.keys(commands).find((start) => line.startsWith(start));
if (!command) refuse(`The stand-in does not know: ${line}`);
if (command === account.broken) refuse("The connection was lost.");
if (command !== "whoami" && command !== "deploy --dry-run") chooseAccount();
await commands[command]();
