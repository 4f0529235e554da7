import { useRef, useState } from "preact/hooks";
import { asProblem, type Problem } from "./client";

/** Runs one change at a time, and keeps why the last one failed. A call while one is under way is dropped. */
export function useAction() {
  const running = useRef(false);
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  async function run(action: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    const problem = await action().then(() => undefined, asProblem);
    running.current = false;
    setState({ busy: false, problem });
  }
  return { ...state, run };
}
