// Takes one environment from nothing to a Worker that has passed its set-up check. Every step is safe to repeat.
import { relative, resolve } from "node:path";
import type { DeployFlags } from "../cli/deploy.ts";
import { keepSecretsOutOfGit } from "../config/init.ts";
import { addShards, DEFAULT_SHARD_COUNT, type ShardSettings } from "../config/shards.ts";
import { editableConfig } from "../config/wrangler-config.ts";
import { Failure, step } from "../lib/command.ts";
import { readEnvironment } from "../lib/input.ts";
import { project, version } from "../lib/project.ts";
import type { Mode } from "../lib/stripe-key.ts";
import { chooseAddress, passesSetupCheck } from "./address.ts";
import { Cloudflare } from "./cloudflare.ts";
import { type Endpoint, subscriptionOf, type Wanted } from "./endpoint.ts";
import { ensurePolarEndpoint } from "./polar.ts";
import { askForProviderKeys, givenSecrets, KeyFile, missingKeys, type Secrets } from "./secrets.ts";
import { checkSettings } from "./settings.ts";
import { ensureStripeEndpoint } from "./stripe.ts";
import { Wrangler } from "./wrangler.ts";

interface Provider {
  name: string;
  key: string;
  secret: string;
  ensureEndpoint(wanted: Wanted): Promise<Endpoint>;
}

const providers: Provider[] = [
  { name: "stripe", key: "STRIPE_SECRET_KEY", secret: "STRIPE_WEBHOOK_SECRET", ensureEndpoint: ensureStripeEndpoint },
  { name: "polar", key: "POLAR_ACCESS_TOKEN", secret: "POLAR_WEBHOOK_SECRET", ensureEndpoint: ensurePolarEndpoint },
];

interface Options {
  mode: Mode;
  dryRun: boolean;
  url: string | undefined;
  location: string | undefined;
  file: KeyFile;
}

function readOptions(mode: Mode, { dryRun, url, location, keys }: DeployFlags): Options {
  if (url && !/^https?:\/\/[^/]/.test(url)) throw new Failure("--url must start with https://");
  const file = new KeyFile(resolve(project, keys ?? `.secrets.${mode}`));
  return { mode, dryRun, url: url?.replace(/\/+$/, ""), location, file };
}

function say(text: string): void {
  console.log(`    ${text}`);
}

/** There are none to add unless they are asked for and the config has none yet. */
function shardsToAdd(cloudflare: Cloudflare, { shards, shardCount, location }: DeployFlags): ShardSettings | undefined {
  if (shardCount && !shards) throw new Failure("--shard-count needs --shards.");
  if (shardCount && cloudflare.shardCount && shardCount !== cloudflare.shardCount) {
    throw new Failure(`There are ${cloudflare.shardCount} shards, and their number can never change.`);
  }
  if (!shards || cloudflare.shardCount) return undefined;
  if (!location)
    throw new Failure("--shards needs --location, because a shard never moves. Give that of your database.");
  return { count: shardCount ?? DEFAULT_SHARD_COUNT, location };
}

function describePlan(cloudflare: Cloudflare, given: Secrets, { file }: Options, shards?: ShardSettings): void {
  step("Nothing was changed. Without --dry-run, this would:");
  if (shards) say(`add ${shards.count} shards in ${shards.location} to ${relative(project, editableConfig())}`);
  say(`create the database ${cloudflare.database}, unless it exists`);
  if (cloudflare.queue) say(`create the queue ${cloudflare.queue}, unless it exists`);
  say(`apply the new migrations, and then deploy the Worker ${cloudflare.worker}`);
  say(`generate the keys that the Worker lacks, into ${relative(project, file.path)}`);
  for (const { name, key } of providers) {
    const { api_version, events } = subscriptionOf(name);
    const apiVersion = (name === "polar" && cloudflare.polarVersion) || api_version;
    const condition = key in given ? "" : `, if given ${key}`;
    say(`subscribe /webhooks/${name} to ${events.length} events, at version ${apiVersion}${condition}`);
  }
  say("upload the secrets, and run the set-up check");
}

/** An endpoint that stayed at an address that no longer works would lose every event. */
function requireKeysToMove(deployed: Set<string>, given: Secrets, url: string): void {
  const stranded = providers.find(({ key }) => deployed.has(key) && !(key in given));
  if (stranded) throw new Failure(`To move its endpoint to ${url}, give ${stranded.key}.`);
}

function deployWorker(cloudflare: Cloudflare, url: string | undefined, given: Secrets, options: Options): string {
  const { location, file } = options;
  step(`Database ${cloudflare.database}`);
  say(cloudflare.ensureDatabase(location) ? "created" : "exists");
  if (cloudflare.queue) {
    step(`Queue ${cloudflare.queue}`);
    say(cloudflare.ensureQueue(cloudflare.queue) ? "created" : "exists");
  }
  // This comes before the new code, whose deployment may turn the old address off.
  const previous = file.values.TALLYHOOK_URL;
  if (url && previous && url !== previous) requireKeysToMove(cloudflare.secretNames(), given, url);
  step("Migrations");
  cloudflare.migrate();
  step(`Worker ${cloudflare.worker}`);
  const reported = cloudflare.deploy();
  const address = url ?? reported;
  if (!address) throw new Failure("The Worker has no workers.dev address. Run this again with --url.");
  return address;
}

async function connect(cloudflare: Cloudflare, url: string, given: Secrets, { mode, file }: Options): Promise<void> {
  step("Keys");
  const deployed = cloudflare.secretNames();
  const noProvider = (): boolean => !providers.some(({ key }) => key in given || deployed.has(key));
  if (noProvider()) Object.assign(given, await askForProviderKeys(mode));
  if (noProvider()) throw new Failure("Run this again with STRIPE_SECRET_KEY or POLAR_ACCESS_TOKEN set.");
  const previous = file.values.TALLYHOOK_URL ?? url;
  const generated = missingKeys(deployed, given, file);
  for (const name of Object.keys(generated)) if (process.env[name]) say(`${name} is taken from the environment.`);
  // Saved before they are uploaded, so that no key is ever in use without being known.
  file.save(generated);

  const secrets: Secrets = { ...given, ...generated };
  const endpoints: Endpoint[] = [];
  for (const { name, key, secret, ensureEndpoint } of providers) {
    const value = given[key];
    if (!value) {
      if (deployed.has(key)) say(`The ${name} endpoint is left as it is. To bring it up to date, give ${key}.`);
      continue;
    }
    const ours = [url, previous].map((origin) => `${origin}/webhooks/${name}`);
    const wanted: Wanted = {
      mode,
      key: value,
      url: `${url}/webhooks/${name}`,
      ours,
      hasSecret: deployed.has(secret),
      polarVersion: cloudflare.polarVersion,
    };
    step(`Endpoint ${wanted.url}`);
    const endpoint = await ensureEndpoint(wanted).catch((error: Error) => {
      throw new Failure(`The endpoint could not be set up with this ${key}: ${error.message.replaceAll(value, key)}`);
    });
    say(endpoint.outcome);
    if (endpoint.secret) secrets[secret] = endpoint.secret;
    endpoints.push(endpoint);
  }

  if (Object.keys(secrets).length > 0) {
    step(`Secrets ${Object.keys(secrets).join(", ")}`);
    cloudflare.putSecrets(secrets);
  }
  for (const endpoint of endpoints) await endpoint.finish?.();
  file.save({ TALLYHOOK_URL: url });
}

export async function deploy(mode: Mode, flags: DeployFlags): Promise<void> {
  const options = readOptions(mode, flags);
  const { file } = options;
  const given = givenSecrets(mode);
  delete process.env.TALLYHOOK_QUICK;
  let cloudflare = new Cloudflare(await Wrangler.open(), mode);
  const newShards = shardsToAdd(cloudflare, flags);
  const address = chooseAddress(cloudflare, options.url, file.values.TALLYHOOK_URL);

  if (!options.dryRun) cloudflare.logIn();
  step(`Preparing Tallyhook ${version} for the ${mode} environment`);
  cloudflare.rehearse();
  await checkSettings(cloudflare.settings);
  if (options.dryRun) return describePlan(cloudflare, given, options, newShards);

  if (newShards) {
    step(`Adding ${newShards.count} shards to ${relative(project, editableConfig())}. Commit that file`);
    addShards(editableConfig(), mode, newShards);
    cloudflare = new Cloudflare(await Wrangler.open(), mode);
  }
  keepSecretsOutOfGit();
  const url = deployWorker(cloudflare, address, given, options);
  await connect(cloudflare, url, given, options);

  step("Set-up check");
  const adminKey = (readEnvironment(["ADMIN_KEY"]).ADMIN_KEY ?? file.values.ADMIN_KEY)?.split(",")[0];
  if (!adminKey) say("Not run: this folder does not have the Worker's ADMIN_KEY. Set it in the environment.");
  else if (!(await passesSetupCheck(url, adminKey))) {
    throw new Failure("The Worker is deployed, but its set-up check failed. Fix what it names, and run this again.");
  }
  console.log(`\nTallyhook is at ${url}, and its console at ${url}/admin`);
  if (file.values.API_KEY) console.log(`Its keys are in ${relative(project, file.path)}. Keep a copy somewhere safe.`);
}
