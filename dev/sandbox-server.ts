// node dev/sandbox-server.ts [--port N] [--now UNIX_SECONDS] [--journal FILE]
// Gives the sandbox's wasm build its sockets, timers and journal. Its side is crates/sandbox/src/server/node.rs.
// It prints its URL as the first line, and exits when standard input closes.
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { root } from "../scripts/lib/command.ts";

interface WasmServer {
  answer(message: string): Promise<string>;
}

const { values } = parseArgs({
  options: { port: { type: "string", default: "0" }, now: { type: "string" }, journal: { type: "string" } },
});
const { journal } = values;

/** Gives the answer's status, or "" if none came in time. */
async function send(host: string, port: number, message: string, timeout: number): Promise<string> {
  const { method, path, headers, body } = JSON.parse(message);
  const signal = AbortSignal.timeout(timeout);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request({ host, port, method, path, headers: Object.fromEntries(headers), signal, agent: false }, resolve)
        .on("error", reject)
        .end(Buffer.from(body, "base64"));
    });
    await buffer(response);
    return String(response.statusCode);
  } catch {
    return "";
  }
}

/** A line is on disk before its reply is sent, so the Worker never knows of an object that the journal lacks. */
function record(line: string): void {
  if (journal) appendFileSync(journal, `${line}\n`);
}

async function answer(sandbox: WasmServer, incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
  // A caller that has hung up in the middle of its request needs no answer.
  const body = await buffer(incoming).catch(() => undefined);
  if (!body) return;
  const { method, url: path, headers } = incoming;
  const message = { method, path, headers: Object.entries(headers), body: body.toString("base64") };
  const reply = JSON.parse(await sandbox.answer(JSON.stringify(message)));
  outgoing.statusCode = reply.status;
  outgoing.setHeaders(new Map(reply.headers)).end(reply.body);
}

Object.assign(globalThis, { sandboxHost: { now: Date.now, sleep, send, record } });
const { Server } = await import(pathToFileURL(join(root, "build/sandbox/index.js")).href);

function openSandbox(origin: string): WasmServer {
  const lines = journal && existsSync(journal) ? readFileSync(journal, "utf8") : "";
  try {
    return new Server(origin, Number(values.now ?? Date.now() / 1000), lines);
  } catch {
    console.log("The local data is damaged, or does not fit this version. Start afresh with --reset.");
    process.exit(1);
  }
}

// Closing an idle connection could meet a request that the Worker is just sending on it.
const server = createServer({ keepAliveTimeout: 0 }).listen({
  port: Number(values.port),
  host: "127.0.0.1",
  backlog: 4096,
});
await once(server, "listening");
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
const sandbox = openSandbox(url);
server.on("request", (incoming, outgoing) => answer(sandbox, incoming, outgoing));
console.log(url);
await once(process.stdin.resume(), "end");
process.exit(0);
