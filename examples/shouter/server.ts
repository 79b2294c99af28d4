// Shouter's server: the page, a stand-in for a sign-in, the billing handler, and the one route that spends credits.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { build } from "esbuild";
import { Hono } from "hono";
import { deleteCookie, setCookie } from "hono/cookie";
import { csrf } from "hono/csrf";
import { parse } from "hono/utils/cookie";
import { InsufficientCreditsError, Tallyhook } from "tallyhook";
import { createHandler } from "tallyhook/handler";

const PAGE = `<!doctype html>
<html lang="en">
  <meta charset="utf-8" />
  <meta name="viewport" content="width=device-width, initial-scale=1" />
  <title>Shouter</title>
  <link rel="icon" href="data:," />
  <link rel="stylesheet" href="/page.css" />
  <div id="app"></div>
  <script type="module" src="/page.js"></script>
</html>`;

/** A stand-in for your sign-in, which believes any name. Yours must check a session. */
function signedInUser(request: Request): string | null {
  return parse(request.headers.get("cookie") ?? "").shouter_user || null;
}

function apiRoutes(billing: Tallyhook, origin: string): Hono {
  const handler = createHandler({
    billing,
    origin,
    account: signedInUser,
    // The sandbox sells each plan at both providers, and this app uses one.
    sells: (plan) => plan.provider === "stripe",
  });

  const api = new Hono();
  api.all("/billing/*", (c) => handler(c.req.raw));

  api.use(csrf({ origin }));
  api.get("/session", (c) => c.json(signedInUser(c.req.raw)));
  api.post("/session", async (c) => {
    const user = (await c.req.text()).trim();
    if (user) setCookie(c, "shouter_user", user, { httpOnly: true, sameSite: "Lax" });
    else deleteCookie(c, "shouter_user");
    return c.json(user || null);
  });

  // Only the server spends, and it decides the account and the cost.
  api.post("/shout", async (c) => {
    const [user, text] = [signedInUser(c.req.raw), await c.req.text()];
    if (!user) return c.text("Please sign in first.", 401);
    try {
      await billing.spend(user, { amount: text.match(/\S+/g)?.length ?? 0, reason: "shout" });
    } catch (error) {
      if (error instanceof InsufficientCreditsError) return c.text("You need more credits for that.", 402);
      throw error;
    }
    return c.text(`${text.toUpperCase()}!`);
  });
  return api;
}

/** Your own bundler or framework takes the place of this. */
async function pageRoutes(): Promise<Hono> {
  const entryPoints = [join(import.meta.dirname, "page.tsx")];
  const { outputFiles } = await build({ entryPoints, bundle: true, write: false, format: "esm", outdir: "/" });
  const pages = new Hono().get("/", (c) => c.html(PAGE));
  for (const { path, text } of outputFiles) {
    const headers = { "content-type": `text/${path.endsWith(".css") ? "css" : "javascript"}; charset=utf-8` };
    pages.get(path, (c) => c.body(text, { headers }));
  }
  return pages;
}

export interface Shouter {
  url: string;
  stop(): void;
}

/** Serves the app on a free port of this machine. `tallyhook` says where Tallyhook is. */
export async function startShouter(tallyhook: { url: string; apiKey: string }): Promise<Shouter> {
  const pages = await pageRoutes();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const app = pages.route("/api", apiRoutes(new Tallyhook(tallyhook), url));
  server.on("request", getRequestListener(app.fetch));
  return { url, stop: () => server.close().closeAllConnections() };
}
