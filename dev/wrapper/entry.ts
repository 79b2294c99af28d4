// The built Worker inside the development wrapper. This is never deployed.
// The wrapper is imported first, because it must replace some globals before the Worker takes hold of them.
// biome-ignore assist/source/organizeImports: the order matters
import { wrap } from "./wrap.ts";
import Worker from "built-worker";

export default wrap(Worker);
export { Shard } from "built-worker";
