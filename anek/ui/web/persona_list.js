// The project's personas.

import { el } from "../../report/web/dom.js";
import { BASELINE, sentence, spaced } from "../../report/web/format.js";
import { facts } from "../../report/web/widgets.js";
import { get } from "./api.js";
import { pageHead } from "./page_parts.js";

export async function personaListView() {
  const note = "The kinds of user that a scenario runs as. Each is a YAML file.";
  return [pageHead("Personas", note), el(".personas", (await get(["personas"])).map(personaCard))];
}

function personaCard({
  name,
  description,
  language_background,
  english_proficiency,
  traits,
  sample_phrases,
  behaviour,
  rules,
}) {
  const about = facts([
    ["Languages", language_background],
    ["English", english_proficiency && sentence(english_proficiency)],
    ["Behaviour", sentence(behaviour.map(spaced).join(", "))],
    ["Offline voice", name === BASELINE ? "As written" : rules ? "By its rules" : "None"],
  ]);
  return el(
    "article.card.padded",
    el("h2", name),
    el("p", description),
    about,
    traits.length > 0 &&
      el(
        "ul",
        traits.map((trait) => el("li", trait)),
      ),
    el(
      ".message.user",
      sample_phrases.map((phrase) => el("p.bubble.said", { dir: "auto" }, phrase)),
    ),
  );
}
