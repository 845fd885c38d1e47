// Marks the words in which two lines differ.

import { el, piece } from "./dom.js";

// The browser knows where words end in scripts that have no spaces.
const WORDS = new Intl.Segmenter("en", { granularity: "word" });
const MOST_CELLS = 1_000_000;

const wordsOf = (text) => Array.from(WORDS.segment(text), ({ segment }) => segment);

// Returns the plain line with what was dropped marked, and the sent line with what was added.
// Given the changes that were proved to matter, it marks only those.
export function markDifference(plain, sent, proven) {
  const [before, after] = [plain, sent].map(wordsOf);
  if (before.length * after.length > MOST_CELLS) return [plain, sent];
  let [keptBefore, keptAfter] = commonWords(before, after);
  // A change such as that of letter case names no words.
  if (proven?.every((change) => change.plain || change.worded)) {
    keptBefore = allBut(before, keptBefore, proven.map((change) => change.plain));
    keptAfter = allBut(after, keptAfter, proven.map((change) => change.worded));
  }
  return [markedRuns(before, keptBefore, "del"), markedRuns(after, keptAfter, "ins")];
}

// The positions of all words, less those of each phrase where it differs from the other line.
function allBut(words, common, phrases) {
  const places = [...words.keys()].filter((place) => words[place].trim());
  const rest = new Set(places);
  for (const phrase of phrases) {
    const wanted = wordsOf(phrase.toLowerCase()).filter((word) => word.trim());
    const found = places
      .map((_, start) => places.slice(start, start + wanted.length))
      .filter((run) => wanted.every((word, i) => words[run[i]]?.toLowerCase() === word));
    // A phrase may hold unchanged words at its ends, as "my bill" does.
    const differs = (place) => !common.has(place);
    const differing = found
      .filter((run) => run.some(differs))
      .map((run) => run.slice(run.findIndex(differs), run.findLastIndex(differs) + 1));
    const chosen = differing.length ? differing : found.slice(0, 1);
    chosen.flat().forEach((place) => rest.delete(place));
  }
  return rest;
}

// The longest common subsequence, as a set of positions in each line. Spaces match nothing.
function commonWords(before, after) {
  const same = (i, j) => before[i] === after[j] && before[i].trim() !== "";
  const longest = Array.from(
    { length: before.length + 1 },
    () => new Uint16Array(after.length + 1),
  );
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      longest[i][j] = same(i, j)
        ? longest[i + 1][j + 1] + 1
        : Math.max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  const kept = [new Set(), new Set()];
  for (let i = 0, j = 0; i < before.length && j < after.length;) {
    if (same(i, j)) {
      kept[0].add(i++);
      kept[1].add(j++);
    } else if (longest[i + 1][j] >= longest[i][j + 1]) i++;
    else j++;
  }
  return kept;
}

function markedRuns(words, kept, tag) {
  const changed = (i) => i in words && !kept.has(i) && words[i].trim() !== "";
  const runs = [];
  words.forEach((word, i) => {
    const marked = word.trim() ? changed(i) : changed(i - 1) && changed(i + 1);
    if (runs.at(-1)?.marked === marked) runs.at(-1).text += word;
    else runs.push({ marked, text: word });
  });
  return runs.map(({ marked, text }) => (marked ? el(tag, piece(text)) : piece(text)));
}
