import { effect, signal } from "@preact/signals";

const systemDark = matchMedia("(prefers-color-scheme: dark)");
const preferred = () => localStorage.getItem("theme") ?? (systemDark.matches ? "dark" : "light");

/** "light" or "dark": the user's choice, else the system's. */
export const theme = signal(preferred());

export function toggleTheme() {
  theme.value = theme.value === "dark" ? "light" : "dark";
  localStorage.setItem("theme", theme.value);
}

export function startTheme() {
  systemDark.addEventListener("change", () => (theme.value = preferred()));
  effect(() => void (document.documentElement.dataset.theme = theme.value));
}
