// What the browser keeps: for each version of the facts, every step of the review, oldest first.
// All pages of the same facts share one journal.
//
// A step has a `key`, a `verdict` ("accepted", "rejected", or null for none) and the `tail`'s id.
// Format 1 has no more, and no number. Format 2 adds `format`, `time`, the rest of the choice by
// ids, and what a page without the item needs of it: see `recordOf`.
const STEP_FORMAT = 2;
const JOURNAL_PREFIX = "box-keras decisions ";

const storedSteps = (name) => JSON.parse(localStorage.getItem(name)) ?? [];
const latestOf = (steps) => new Map(steps.map((step) => [step.key, step]));

const journal = {
  name: JOURNAL_PREFIX + data.review.digest,
  steps: [],
  older: [], // the latest steps in the journals of other facts
  isKept: true,
  isPerFile: location.protocol === "file:" && navigator.userAgent.includes("Firefox"),
  load() {
    try {
      if (this.isKept) this.steps = storedSteps(this.name);
    } catch {
      this.isKept = false;
    }
    this.latest = latestOf(this.steps);
  },
  loadOlder() {
    try {
      this.older = Object.keys(localStorage).filter((name) => name.startsWith(JOURNAL_PREFIX) && name !== this.name)
        .flatMap((name) => [...latestOf(storedSteps(name)).values()])
        .sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
    } catch {
      this.older = [];
    }
  },
  change(edit) {
    this.load();
    edit(this.steps);
    try {
      localStorage.setItem(this.name, JSON.stringify(this.steps));
    } catch {
      this.isKept = false;
    }
    this.load();
  },
  // The same again is no step, so that every undo takes something back.
  add(step) {
    const timeless = (one) => JSON.stringify({ ...one, time: 0 });
    const stamped = { format: STEP_FORMAT, time: Date.now(), ...step };
    this.change((steps) => timeless(this.latest.get(step.key)) === timeless(stamped) || steps.push(stamped));
  },
};
journal.load();
journal.loadOlder();
addEventListener("storage", () => journal.load()); // another tab has decided something

// A step of format 1 has no rows, but its key names the fact. It lacks a new term's texts.
function storedRows({ key, verdict, tail, rows }) {
  if (rows || !verdict) return rows ?? [];
  const [kind, head, relation, other] = JSON.parse(key);
  const ends = { wrong: { remove: other, add: tail }, missing: { add: tail ?? other }, new: {} }[kind];
  return Object.entries(ends).filter(([, end]) => end)
    .map(([action, end]) => ({ action, head, relation, tail: end, decision: verdict }));
}
