// Has Node find the package `tallyhook` in this checkout's sources, as tsconfig.json does for the bundler.
import { registerHooks } from "node:module";

const SOURCES: Record<string, string> = {
  tallyhook: "index.ts",
  "tallyhook/handler": "handler/index.ts",
};

registerHooks({
  resolve(specifier, context, next) {
    const file = SOURCES[specifier];
    return next(file ? new URL(`../client/src/${file}`, import.meta.url).href : specifier, context);
  },
});
