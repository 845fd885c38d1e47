// One run as the page knows it: its results, a row for each trial, and the trials on demand.

import { BASELINE } from "./format.js";
import { address } from "./router.js";
import { searchText } from "./search.js";

export class Run {
  #batches = new Map();
  #texts;
  #everyRow;

  // `loadBatch(n)` gives the nth batch of whole trials. `base` starts each address of this run.
  constructor({ results, rows, batch_size, ...words }, loadBatch, base = []) {
    Object.assign(this, words, { results, loadBatch, base, batchSize: batch_size });
    rows.forEach((row, index) => (row.index = index));
    this.byId = new Map(rows.map((row) => [row.id, row]));
    this.#everyRow = rows;
    // A follow-up try stands under the trial that it repeats, and is in no list or count.
    this.triesOf = Map.groupBy(rows, (row) => row.of);
    this.rows = rows = this.triesOf.get(null) ?? [];
    this.byScenario = Map.groupBy(rows, (row) => row.scenario_id);
    this.personas = [...new Set(rows.map((row) => row.persona))];
    this.agents = [...new Set(rows.map((row) => row.agent))];
    this.repeated = rows.some((row) => row.repetition > 1);
    this.findings = new Map(results.explanation?.findings.map((one) => [one.trial, one]));
    // The page sets these, to show a person's labels under each check and in the summary.
    this.reviewOf = this.moreSections = () => null;
    // The UI sets this, to give another run by its id.
    this.otherRun = () => null;
  }

  link(path, query) {
    return address([...this.base, ...path], query);
  }

  // Whom that trial's scenario fails for, if anyone.
  blameOf({ scenario_id, agent }) {
    return this.results.scenarios.find(
      (row) => row.scenario_id === scenario_id && row.agent === agent,
    )?.blame;
  }

  // The changes that were proved to break that trial, or its one turn. Null if none were.
  provenChanges(id, turn) {
    const finding = this.findings.get(id);
    if (finding?.conclusion !== "cause") return null;
    return finding.changes.filter((change) => !turn || change.turn === turn);
  }

  // What tells a trial from the others of its scenario.
  who({ persona, agent, repetition, of, draft }) {
    const parts = [
      persona,
      this.agents.length > 1 && agent,
      this.results.hunt
        ? persona !== BASELINE && `wording ${repetition}`
        : this.repeated && `repetition ${repetition}`,
      of && "tried again",
      draft && "draft",
    ];
    return parts.filter(Boolean).join(" · ");
  }

  async trial(row) {
    return (await this.#batch(Math.floor(row.index / this.batchSize)))[row.index % this.batchSize];
  }

  // For each row, all that a search looks through.
  searchTexts() {
    return (this.#texts ??= this.#readTexts());
  }

  async #readTexts() {
    const texts = [];
    for (let n = 0; n * this.batchSize < this.#everyRow.length; n++) {
      for (const trial of await this.loadBatch(n)) {
        texts.push(searchText(this.#everyRow[texts.length], trial));
      }
    }
    return texts;
  }

  #batch(n) {
    if (!this.#batches.has(n)) this.#batches.set(n, this.loadBatch(n));
    return this.#batches.get(n);
  }
}
