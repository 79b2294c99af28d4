// A Worker that uses the client over its service binding.
import { createHandler } from "../src/handler/index.ts";
import { Tallyhook, verifyNotification } from "../src/index.ts";

export default {
  async fetch(request, env) {
    if (request.url.endsWith("/notify")) return Response.json(await verifyNotification(request, env.NOTIFY_SECRET));
    const billing = new Tallyhook({ binding: env.TALLYHOOK, apiKey: env.API_KEY });
    if (request.method === "GET") {
      return createHandler({ billing, origin: "https://app.test", account: () => "in_workerd" })(request);
    }
    const { method, args } = await request.json();
    return Response.json(await billing[method](...args).catch((error) => ({ thrown: { ...error } })));
  },
};
