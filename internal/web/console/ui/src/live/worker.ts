// The shared worker, of which a browser runs one for all the console's tabs.
import { Broker } from "./broker";

const broker = new Broker();
addEventListener("connect", (event) => (event as MessageEvent).ports.forEach((port) => broker.serve(port)));
