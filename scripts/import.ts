// npm run import, which is `tallyhook import` in a clone.
import { importCommand } from "./cli/import.ts";
import { runCommand } from "./cli/run.ts";

await runCommand(importCommand().name("npm run import --"));
