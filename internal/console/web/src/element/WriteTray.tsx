import { useEffect } from "preact/hooks";
import { keyed } from "../lib/format";
import { linkWith } from "../lib/router";
import { titleOf } from "./pages";
import { needsAttention, writes } from "./writes";
import { WriteStatus } from "./WriteStatus";

/** Shows the writes that have no line of their own in sight: those on cells, and those that went wrong on another page. */
export function WriteTray() {
  useEffect(() => () => void (writes.value = new Map()), []);
  const here = linkWith({});
  const shown = [...writes.value].filter(([, write]) => write.target.key !== undefined || (needsAttention(write) && write.view !== here));
  return (
    <div class="tray">
      {shown.map(([id, write]) => (
        <WriteStatus key={id} write={write} subject={`${write.target.element}, ${keyed(titleOf(write.target.write), write.target.key)}`} />
      ))}
    </div>
  );
}
