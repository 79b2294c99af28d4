// Tries each scope that docs/polar.md asks for, without changing anything.

import type { PolarCore } from "@polar-sh/sdk/2026-10";
import { commandLine } from "../../lib/project.ts";
import { type Checklist, Verdict } from "../checklist.ts";

export interface Scope {
  name: string;
  /** What is lost without it, if Tallyhook can sell all the same. */
  onlyFor?: string;
  method: "GET" | "POST" | "PATCH";
  path: string;
}

const MISSING = "00000000-0000-4000-8000-000000000000";
const THIS_COMMAND = "the rest of these checks";

/** A write is tried with an empty body, which Polar refuses with 403 if the scope is missing and otherwise as invalid. */
export const SCOPES: Scope[] = [
  { name: "checkouts:write", method: "POST", path: "/v1/checkouts/" },
  { name: "checkouts:read", method: "GET", path: "/v1/checkouts/" },
  { name: "customer_sessions:write", method: "POST", path: "/v1/customer-sessions/" },
  { name: "products:read", method: "GET", path: "/v1/products/" },
  { name: "subscriptions:read", method: "GET", path: "/v1/subscriptions/" },
  { name: "subscriptions:write", method: "PATCH", path: `/v1/subscriptions/${MISSING}` },
  { name: "orders:read", method: "GET", path: "/v1/orders/" },
  { name: "payments:read", method: "GET", path: "/v1/payments/" },
  { name: "refunds:read", method: "GET", path: "/v1/refunds/" },
  { name: "disputes:read", method: "GET", path: "/v1/disputes/" },
  { name: "benefits:read", method: "GET", path: "/v1/benefit-grants/" },
  { name: "webhooks:read", method: "GET", path: "/v1/webhooks/endpoints" },
  { name: "members:read", onlyFor: "selling seats", method: "GET", path: `/v1/customers/${MISSING}/members` },
  { name: "customers:read", onlyFor: "linking a new customer", method: "GET", path: `/v1/customers/${MISSING}` },
  { name: "refunds:write", onlyFor: "refunding a duplicate subscription", method: "POST", path: "/v1/refunds/" },
  {
    name: "webhooks:write",
    onlyFor: `\`${commandLine("deploy")}\``,
    method: "PATCH",
    path: `/v1/webhooks/endpoints/${MISSING}`,
  },
  { name: "products:write", onlyFor: THIS_COMMAND, method: "POST", path: "/v1/products/" },
  { name: "customers:write", onlyFor: THIS_COMMAND, method: "POST", path: "/v1/customers/" },
];

/** Throws the package's error for any status that a probe does not expect. */
async function statusOf(client: PolarCore, { method, path }: Pick<Scope, "method" | "path">): Promise<number> {
  const request = client.buildRequest(method, path, undefined, undefined, method === "GET" ? undefined : {});
  const response = await client.sendRequest(request);
  if (response.ok || [403, 404, 422].includes(response.status)) await response.arrayBuffer();
  else await client.parseResponse(response, "none");
  return response.status;
}

/** Tells whether Polar's sandbox knows the token. */
export async function checkToken(checklist: Checklist, client: PolarCore): Promise<boolean> {
  const isAccepted = await checklist.check({
    name: "Polar's sandbox accepts POLAR_ACCESS_TOKEN",
    advice: "Set POLAR_API_VERSION to a version that Polar still has.",
    async work(): Promise<void> {
      const status = await statusOf(client, { method: "GET", path: "/v1/products/" });
      if (status === 404) throw new Error("Polar answered 404, as it does for an API version that it has removed.");
    },
  });
  if (!isAccepted) return false;

  for (const scope of SCOPES) {
    const { name, onlyFor } = scope;
    await checklist.check({
      name: `Scope ${name}`,
      advice: `Give the token ${name} in Polar's dashboard${onlyFor ? `, if you need it for ${onlyFor}` : ""}.`,
      async work(): Promise<void> {
        if ((await statusOf(client, scope)) === 403)
          throw new Verdict(onlyFor ? "warning" : "FAILED", "The token lacks it.");
      },
    });
  }
  return true;
}
