import { getAll } from "../api/client";
import { useResource } from "../api/resource";
import type { Alarm } from "../api/types";
import { alarmSummary } from "../fleet/store";

/** The active alarms, of one element or all. The feed tells when they come and go, but not when only their values move. */
export const useAlarms = (element?: string) =>
  useResource(element ?? "", (signal) => getAll<Alarm>("/alarms", { element }, signal), { version: alarmSummary.value, every: 2000 });
