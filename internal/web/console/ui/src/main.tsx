import { render } from "preact";
import { startClock } from "./lib/clock";
import { App } from "./shell/App";
import { startShortcuts } from "./shell/shortcuts";
import { startTheme } from "./shell/theme";

startTheme();
startClock();
startShortcuts();
render(<App />, document.body);
