// The form that starts a run.

import { el } from "../../report/web/dom.js";
import { counted } from "../../report/web/format.js";
import { address } from "../../report/web/router.js";
import { behind, emptyState } from "../../report/web/widgets.js";
import { featurePath, get } from "./api.js";
import {
  choice,
  choices,
  field,
  gradingOrder,
  metricsField,
  modelChoices,
  soleChoice,
  typedIn,
  workForm,
} from "./forms.js";
import { pageHead } from "./page_parts.js";

export const noFeatures = () =>
  emptyState(
    el("h2", "No features yet"),
    el("p", "A feature says what a user types, and what a good reply holds."),
    el("p", el("a", { href: address(["edit"]) }, "Write the first one")),
  );

// A scenario is known by its name, and by how many above it share that. An edit moves its line.
export const runAddress = (path, scenario, namesakes = 0) =>
  address(["new"], { path, scenario, nth: scenario !== undefined && namesakes + 1 });

export async function newRunView(asked) {
  const [project, features, personas] = await Promise.all([
    get(["project"]),
    get(["features"]),
    get(["personas"]),
  ]);
  if (!features.length) return [pageHead("New run"), noFeatures()];
  const { voice, judge } = project.models;
  const fields = [
    featureChoices(features, project.usual_features, asked),
    agentFields(project),
    choices(
      "Personas",
      "With none chosen, each scenario’s tags decide.",
      el(
        ".options.columns",
        personas.map(({ name }) => choice("personas", name, name)),
      ),
    ),
    modelChoices(
      project.offline,
      "A model words each line, and judges the replies.",
      "No model is called. Saved wordings and verdicts are used, or else rules word each line.",
    ),
    behind(
      "More options",
      el(
        ".pair",
        field("Tags", "tags", "Only the scenarios that match, as in: @smoke and not @slow"),
        field("Repetitions", "repeat", "Several tell a real failure from noise.", {
          type: "number",
          min: 1,
          max: 1000,
          placeholder: project.repeat,
        }),
        field("Model", "model", `For both wording and judging. Left empty: ${voice}`),
        field("Judge model", "judge_model", `For judging alone. With both left empty: ${judge}`),
      ),
      metricsField(project.metrics),
    ),
  ];
  // The choice of features belongs to the link that led here. The rest is for every run.
  const selection = JSON.stringify(asked);
  const keyOf = (name) => `run ${name} ${["what", "paths"].includes(name) ? selection : ""}`;
  const form = workForm("Start run", ["runs"], (data) => runOrder(data, asked), fields, keyOf);
  return [pageHead("New run", "A run talks to your agent, and checks each reply."), form];
}

function featureChoices(features, usual, { path, scenario, nth }) {
  const what = nth ? "scenario" : path || !usual.length ? "files" : "all";
  const option = (value, label, help) => soleChoice("what", value, label, help, value === what);
  const fileChoice = (file) =>
    choice(
      "paths",
      file.path,
      file.path,
      file.draft ? "draft" : counted(file.scenarios.length, "scenario"),
      file.path === path,
    );
  return choices(
    "What to run",
    null,
    nth && option("scenario", `Only “${scenario ?? "the unnamed scenario"}”`, path),
    usual.length > 0 &&
      option(
        "all",
        "Everything",
        `All under features/, which is now ${counted(usual.length, "file")}.`,
      ),
    option("files", "Chosen files"),
    el(".options.files", features.map(fileChoice)),
  );
}

function agentFields({ agents, default_agent }) {
  const fallback = default_agent ?? (agents.length === 1 ? agents[0] : null);
  return [
    agents.length > 0 &&
      choices(
        "Agent",
        "Choose two or more to compare them.",
        agents.map((name) => choice("agent", name, name)),
      ),
    field(
      "Agent URL",
      "url",
      fallback
        ? `With no agent chosen, the run tests ${fallback}.`
        : "Where the agent takes messages, as in: http://localhost:8080/chat",
      { required: !fallback && !agents.length },
    ),
  ];
}

async function runOrder(data, asked) {
  return {
    ...gradingOrder(data),
    paths: await chosenPaths(data, asked),
    agent: [...data.getAll("agent"), typedIn(data, "url")].filter(Boolean),
    personas: data.getAll("personas"),
    tags: typedIn(data, "tags"),
    repeat: Number(data.get("repeat")) || null,
    model: typedIn(data, "model"),
  };
}

async function chosenPaths(data, { path, scenario = "", nth }) {
  if (data.get("what") === "all") return [];
  if (data.get("what") !== "scenario") {
    if (!data.has("paths")) throw new Error("Choose at least one feature file.");
    return data.getAll("paths");
  }
  const file = await get(featurePath(path));
  if (file.name === null) throw new Error(`${path}:1 has mistakes. Open it to see them.`);
  const found = file.scenarios.filter(({ name }) => name === scenario)[nth - 1];
  if (!found) throw new Error(`“${scenario}” is no longer in ${path}. Choose it anew in Features.`);
  return [`${path}:${found.line}`];
}
