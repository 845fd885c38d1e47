// The start of report.html, which holds its run in gzipped blocks.

import { el } from "./dom.js";
import { labelLine, latestLabel, reviewedSection } from "./labels.js";
import { startRouter } from "./router.js";
import { Run } from "./run.js";
import { runView } from "./run_view.js";
import { drawShell } from "./shell.js";

async function unpack(id) {
  const packed = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(packed.length);
  for (let i = 0; i < packed.length; i++) bytes[i] = packed.charCodeAt(i);
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")),
  ).json();
}

const embedded = new Run(await unpack("overview"), (n) => unpack(`batch-${n}`));
const labels = await unpack("labels");
embedded.moreSections = () => reviewedSection(embedded, labels);
embedded.reviewOf = (trial, index) => {
  const label = latestLabel(labels, trial, index);
  return label && el(".review", labelLine(label, trial.steps[index]));
};
startRouter(drawShell(el("span.muted", "Test report")), (path, query) =>
  runView(embedded, path, query),
);
