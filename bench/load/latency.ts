import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";

/** Starts a proxy on loopback that adds to each round trip to a database, and gives the URL that leads through it. */
export async function addLatency(url: string, milliseconds: number): Promise<string> {
  const target = new URL(url);
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port: Number(target.port), host: target.hostname, noDelay: true });
    const close = (): void => {
      client.destroy();
      server.destroy();
    };
    // Timers of one length fire in the order in which they were set, so the bytes stay in order.
    client.on("data", (bytes) => setTimeout(() => server.write(bytes), milliseconds));
    server.pipe(client);
    for (const socket of [client, server]) socket.on("error", close).on("close", close);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(new URL(url), { port: (proxy.address() as AddressInfo).port }).href;
}
