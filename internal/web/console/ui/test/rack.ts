// A device that tests steer, and a Pollux that polls it.
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { stringify } from "lossless-json";
import { Pollux } from "./pollux";

export async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export class Rack {
  url = "";
  status = { label: "Rack A", level: 40, counter: 1n, ports: [{ id: "eth0", alias: "uplink", octets: 1n }] };
  /** Stands in for the status, when that is too long to write for each poll. */
  body?: string;
  headers: Record<string, string> = {};
  pollStatus = 200;
  /** Is told when a poll has been answered. */
  onPolled = () => {};
  writes: string[] = [];
  /** Decides a write's status. The device may take its time. */
  onWrite: (body: string) => number | Promise<number> = () => 204;
  private server = createServer((request, response) => void this.answer(request, response));

  static async open(): Promise<Rack> {
    const rack = new Rack();
    rack.url = await listen(rack.server);
    return rack;
  }

  /** Starts a Pollux with these elements on this device. */
  run(elements: object[] = [{ name: "rack-1" }]): Promise<Pollux> {
    return Pollux.run({ defaults: { protocol: resolve("test/rack.xml"), address: this.url, timeout: "2m", retries: 0 }, elements });
  }

  close() {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse) {
    if (request.method === "GET") {
      response.writeHead(this.pollStatus, this.headers).end(this.body ?? stringify(this.status));
      this.onPolled();
      return;
    }
    const body = await text(request);
    this.writes.push(`${request.method} ${request.url} ${body}`.trim());
    response.writeHead(await this.onWrite(body)).end();
  }
}
