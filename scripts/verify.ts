// npm run verify, which is `tallyhook verify` in a clone.

import { runCommand } from "./cli/run.ts";
import { verifyCommand } from "./cli/verify.ts";

await runCommand(verifyCommand().name("npm run verify --"));
