import { caller, get, send } from "./client";
import type { Caller, Role } from "./types";

const roles: Role[] = ["viewer", "operator", "administrator"];

/** Whether the user has a role, or a higher one. The server decides; this only keeps useless controls out of sight. */
export const may = (role: Role) => !!caller.value && roles.indexOf(caller.value.role) >= roles.indexOf(role);

export const seesWholeFleet = () => !caller.value?.elements && !caller.value?.labels;

export async function signIn(credentials: { name: string; password: string } | { token: string } | { link: string }) {
  caller.value = await send<Caller>("POST", "/session", credentials);
}

export async function resumeSession() {
  caller.value = await get<Caller>("/session");
}

export async function signOut() {
  await send("DELETE", "/session");
  caller.value = null;
}
