import { Bell, ChartLine, Gauge, Server } from "lucide-preact";

export const sections = [
  { id: "", title: "Fleet", icon: Server, key: "f" },
  { id: "alarms", title: "Alarms", icon: Bell, key: "a" },
  { id: "trends", title: "Trends", icon: ChartLine, key: "t" },
  { id: "monitor", title: "Monitor", icon: Gauge, key: "m" },
];
