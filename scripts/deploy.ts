// npm run deploy, which is `tallyhook deploy` in a clone.
import { deployCommand } from "./cli/deploy.ts";
import { runCommand } from "./cli/run.ts";

await runCommand(deployCommand().name("npm run deploy --"));
