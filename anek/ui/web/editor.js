// Edits a feature file, or writes a new one.

import { el, fill } from "../../report/web/dom.js";
import { address, go, viewSignal, whenShown } from "../../report/web/router.js";
import { featurePath, get, put } from "./api.js";
import { addCompletionMenu } from "./completion_menu.js";
import { field } from "./forms.js";
import { watchForMistakes } from "./mistakes.js";
import { actionButton, pageHead, problemNotice } from "./page_parts.js";
import { SourceBox } from "./source_box.js";
import { stepGuide } from "./step_guide.js";

const MOST_EDITED_BYTES = 1_000_000;
const NEW_FEATURE = {
  version: null,
  keywords: [],
  text: `Feature: Password reset

  @all_personas
  Scenario: A user forgot their password
    When the user says "I forgot my password"
    Then the response should contain "reset"
`,
};

// Unsaved text stays with its tab, through Back and a reload, beside the version that it edits.
const unsavedKey = (path) => `anek-unsaved:${path ?? ""}`;
export const hasUnsavedEdits = (path) => sessionStorage.getItem(unsavedKey(path)) !== null;

function nameFromTitle(text) {
  const title = text.match(/^\s*[^\s#@][^:\n]*:(.*)/m)?.[1] ?? "";
  const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["new"];
  return `features/${words.slice(0, 6).join("_")}.feature`;
}

export async function editorView(path, line) {
  const signal = viewSignal();
  const unsaved = JSON.parse(sessionStorage.getItem(unsavedKey(path)));
  let onDisk = NEW_FEATURE;
  try {
    if (path) onDisk = await get(featurePath(path));
  } catch (error) {
    if (!unsaved) throw error;
  }
  signal.throwIfAborted();
  if (new Blob([JSON.stringify(onDisk.text)]).size > MOST_EDITED_BYTES)
    throw new Error(
      `${path} is over the editor’s limit of 1 MB. Split it, or move rows to a dataset.`,
    );
  let version = unsaved ? unsaved.version : onDisk.version;
  const box = new SourceBox(unsaved?.text ?? onDisk.text, onDisk.keywords);
  const naming = field("File", "path", "It follows the feature’s title, until you change it.");
  const name = naming.querySelector("input");
  const pathNow = () => path ?? (name.value.trim() || name.placeholder);
  const [state, problem, setAside] = [el("span.muted"), el(""), el("")];
  const discard = actionButton("Discard", () => showDisks(onDisk));
  const heading = pageHead(path ? "Edit a feature" : "New feature", path ?? " ");
  const isChanged = () => box.text !== onDisk.text;

  function noteChange() {
    name.placeholder = nameFromTitle(box.text);
    fill(state, isChanged() || !version ? "Not saved" : "Saved");
    discard.hidden = !isChanged();
    sessionStorage.removeItem(unsavedKey(path));
    if (isChanged())
      sessionStorage.setItem(unsavedKey(path), JSON.stringify({ version, text: box.text }));
  }

  // Put in as typing is, so that Undo brings the edits back.
  function showDisks(file) {
    [onDisk, version] = [file, file.version];
    const top = scrollY;
    box.replace(0, box.text.length, file.text);
    box.input.setSelectionRange(0, 0);
    scrollTo(0, top);
    fill(problem);
    noteChange();
  }

  async function save() {
    const text = box.text;
    try {
      const saved = await put(featurePath(pathNow()), { text, version });
      sessionStorage.removeItem(unsavedKey(path));
      if (!path) history.replaceState(null, "", address(["edit", saved.path]));
      [path, version] = [path ?? saved.path, saved.version];
      onDisk = { ...onDisk, text, version };
      naming.hidden = true;
      fill(heading.querySelector(".note"), path);
      fill(problem);
      noteChange();
      return true;
    } catch (error) {
      const isConflict = error.status === 409 && path;
      const mending = isConflict && (await mendingOfConflict());
      const kept = error.status === 401 && el("p", "Paste it into this tab, and your edits stay.");
      fill(problem, problemNotice(error.message, mending, kept));
      problem.scrollIntoView({ block: "nearest" });
      return false;
    }
  }

  async function mendingOfConflict() {
    const file = await get(featurePath(path)).catch(() => null);
    function saveAnew() {
      version = null;
      save();
    }
    function loadBesideMine() {
      const mine = el("textarea", { readonly: true, "aria-label": "Your version" });
      mine.value = box.text;
      const note = el(
        "p",
        "The editor now has the file as it is on disk. Copy what you need from your version:",
      );
      fill(setAside, el(".card.padded.set-aside", note, mine));
      showDisks(file);
    }
    return file
      ? actionButton("Load it, and set my version aside", loadBesideMine)
      : actionButton("Save it as a new file", saveAnew);
  }

  // One at a time: a second save of the same version would seem to meet a change on disk.
  let saving = Promise.resolve();
  const saveInTurn = () => (saving = saving.then(save));
  async function finish() {
    if ((version && !isChanged()) || (await saveInTurn())) go(address(["features", path]));
  }
  function saveOnShortcut(event) {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    saveInTurn();
  }

  box.input.addEventListener("input", noteChange);
  const { verdict, list, check } = watchForMistakes(box, pathNow);
  addCompletionMenu(box);
  name.addEventListener("input", check);
  addEventListener("keydown", saveOnShortcut, { signal });
  // The config or a plugin may have been changed in another window.
  addEventListener("focus", check, { signal });
  addEventListener("beforeunload", (event) => isChanged() && event.preventDefault(), { signal });
  whenShown(() => line > 0 && box.goTo(line));
  naming.hidden = Boolean(path);
  noteChange();
  check();

  const buttons = [
    actionButton("Save", saveInTurn, "button.primary"),
    actionButton("Done", finish),
  ];
  const controls = el(
    "section.card.checked",
    el(".actions", buttons, discard, state),
    verdict,
    list,
  );
  return [
    heading,
    naming,
    problem,
    setAside,
    el(".editor", box.node, el("aside", controls, stepGuide(box))),
  ];
}
