// The forms that start a run, and that judge one again.

import { el } from "../../report/web/dom.js";
import { counted } from "../../report/web/format.js";
import { emptyState } from "../../report/web/widgets.js";
import { get } from "./api.js";
import {
  choice,
  choices,
  field,
  gradingFields,
  gradingOrder,
  pageHead,
  workForm,
} from "./forms.js";

export const noFeatures = () =>
  emptyState(
    "This project has no feature file yet. ",
    el("code", "anek init"),
    " writes a first one.",
  );

export async function newRunView({ path }) {
  const [project, features, personas] = await Promise.all([
    get(["project"]),
    get(["features"]),
    get(["personas"]),
  ]);
  if (!features.length) return [pageHead("New run"), noFeatures()];
  const usual = features.filter((file) => file.path.startsWith("features/"));
  const fallback =
    project.default_agent ?? (project.agents.length === 1 ? project.agents[0] : null);
  const fileChoice = (file) =>
    choice(
      "paths",
      file.path,
      file.path,
      counted(file.scenarios.length, "scenario"),
      usual.includes(file),
    );
  const fields = [
    choices(
      "Features",
      null,
      el(".options", path ? choice("paths", path, path, null, true) : features.map(fileChoice)),
    ),
    project.agents.length > 0 &&
      choices(
        "Agents",
        "Choose two or more to compare them.",
        project.agents.map((name) => choice("agent", name, name)),
      ),
    field(
      "Agent URL",
      "url",
      fallback
        ? `With no agent chosen, the run tests ${fallback}.`
        : "Where the agent takes messages.",
      {
        placeholder: fallback ? null : "http://localhost:8080/chat",
      },
    ),
    choices(
      "Personas",
      "With none chosen, each scenario’s tags decide.",
      el(
        ".options",
        personas.map(({ name }) => choice("personas", name, name)),
      ),
    ),
    el(
      ".pair",
      field("Tags", "tags", "Only the scenarios that match.", {
        placeholder: "@smoke and not @slow",
      }),
      field("Repetitions", "repeat", "Several tell a real failure from noise.", {
        type: "number",
        min: 1,
        max: 1000,
      }),
    ),
    gradingFields(),
  ];
  return [
    pageHead("New run"),
    workForm("Start run", ["runs"], runOrder, fields, { fresh: Boolean(path) }),
  ];
}

function runOrder(data) {
  if (!data.has("paths")) throw new Error("Choose at least one feature file.");
  return {
    ...gradingOrder(data),
    paths: data.getAll("paths"),
    agent: [...data.getAll("agent"), data.get("url").trim()].filter(Boolean),
    personas: data.getAll("personas"),
    tags: data.get("tags").trim() || null,
    repeat: Number(data.get("repeat")) || null,
  };
}

export function judgeView(id) {
  const note = `Grades the conversations of run ${id} with today’s Then steps and rubrics, as a new run. The agent is not called.`;
  const fields = [
    field("Judge model", "judge_model", "Leave it empty to keep the same judge.", {
      placeholder: "provider/model",
    }),
    gradingFields(),
  ];
  const orderOf = (data) => ({
    ...gradingOrder(data),
    judge_model: data.get("judge_model").trim() || null,
  });
  return [pageHead("Judge again", note), workForm("Judge", ["runs", id, "judge"], orderOf, fields)];
}
