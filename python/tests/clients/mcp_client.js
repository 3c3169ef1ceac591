// Plays episodes with the official TypeScript MCP client, of the major version that its argument names.
// Standard input is a list of {url or command, calls}. Standard output says what the client saw of each.
import { json } from "node:stream/consumers";

const major = Number(process.argv[2]);
const modules = {
  1: ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"],
  2: ["client", "client/stdio"],
}[major];
const { Client, StdioClientTransport, StreamableHTTPClientTransport } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const seen = [];
for (const { url, command, calls } of await json(process.stdin)) {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL(url))
      : new StdioClientTransport({ command: command[0], args: command.slice(1) }),
  );
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const results = [];
  for (const call of calls) {
    results.push(await client.callTool({ name: call.tool, arguments: call.arguments }));
  }
  seen.push({ major, instructions: client.getInstructions(), tools, results });
  await client.close();
}
console.log(JSON.stringify(seen));
