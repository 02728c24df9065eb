// A worker that notices when the page stops answering, and leaves a note for the next start.

import { setAlarm } from "./database";

/** The page reports every half second. */
const PATIENCE = 1500;

let timer: number | undefined;
let raised: string | undefined;

/** Each message names the open scene, or is empty when no more are to be expected. */
onmessage = ({ data: key }: MessageEvent<string>) => {
  clearTimeout(timer);
  if (raised !== undefined) setAlarm([raised, "hang"]);
  raised = undefined;
  if (key === "") return;
  timer = setTimeout(() => {
    raised = key;
    setAlarm({ key, cause: "hang", detail: "", tab: "", time: Date.now() });
  }, PATIENCE);
};
