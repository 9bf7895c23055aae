// The list of contexts. All the history is in `data`; a timeline is drawn when it is opened.

const COMPACTION = -1;
const [NAME, STATUS, BYTES] = [0, 2, 7];
const MOST_SEGMENTS = 48;
const MOST_NAMES = 3;
const PAID_FOR = ["sent", "received", "cut", "native"];
const WORDS = { ok: "display only", sent: "unconfirmed" };
const MARKS = { received: ["good", "✓"], sent: ["warn", "?"], followed: ["good", "✓"], skipped: ["bad", "✗"] };

const unpacked = new Array(data.outcomes.length);

function unpack([name, source, status, why, detail, channel, hash, bytes]) {
  const text = data.strings;
  return {
    name: text[name],
    share: text[status] === "native" ? "host" : text[source],
    status: text[status],
    why: text[why],
    detail: text[detail],
    channel: text[channel],
    hash: text[hash],
    bytes,
    failed: data.failures.includes(text[status]),
  };
}

const outcome = (step) => (unpacked[step] ??= unpack(data.outcomes[step]));

// From the packed fields, since the scale of the bars needs it of every step before the first paint.
function paidFor(step) {
  const fields = step !== COMPACTION && data.outcomes[step];
  return fields && PAID_FOR.includes(data.strings[fields[STATUS]]) ? fields[BYTES] : 0;
}

const bytesOf = (context) => (context.bytes ??= context.steps.reduce((sum, step) => sum + paidFor(step), 0));

const namesIn = (context) => new Set(context.steps.filter(paidFor).map((step) => data.outcomes[step][NAME]));

const contextsWith = new Uint32Array(data.strings.length);
for (const context of data.contexts) {
  for (const name of namesIn(context)) contextsWith[name] += 1;
}

// The ledger has no prompts, so what a context was about shows in the documents that few others got.
function topic(context) {
  const rare = [...namesIn(context)].filter((name) => contextsWith[name] <= data.contexts.length / 2);
  rare.sort((a, b) => contextsWith[a] - contextsWith[b]);
  return rare.slice(0, MOST_NAMES).map((name) => data.strings[name]).join(", ");
}

// What the context was sent, in order. A long history is summed by source.
function strip(context, scale) {
  let runs = [];
  const totals = new Map();
  for (const step of context.steps) {
    const share = step === COMPACTION ? "compaction" : outcome(step).share;
    if (step !== COMPACTION && !paidFor(step)) continue;
    if (runs.at(-1)?.[0] !== share) runs.push([share, 0]);
    runs.at(-1)[1] += paidFor(step);
    if (step !== COMPACTION) totals.set(share, (totals.get(share) ?? 0) + paidFor(step));
  }
  if (runs.length > MOST_SEGMENTS) runs = [...totals];
  const segments = runs.map(([share, bytes]) => segment(share, bytes, scale));
  return make("span", { class: "bar", "aria-hidden": true }, ...segments);
}

function tally(context) {
  const arrived = context.steps.filter((step) => step !== COMPACTION).map(outcome);
  const compactions = context.steps.length - arrived.length;
  const counts = [
    ["good", arrived.filter((each) => each.status === "received").length, "received"],
    ["warn", arrived.filter((each) => each.status === "sent").length, WORDS.sent],
    ["bad", arrived.filter((each) => each.failed).length, "failed"],
    ["quiet", arrived.filter((each) => each.status === "native").length, "native"],
    ["good", arrived.filter((each) => each.status === "followed").length, "followed"],
    ["bad", arrived.filter((each) => each.status === "skipped").length, "skipped"],
    ["quiet", compactions, compactions === 1 ? "compaction" : "compactions"],
  ];
  const parts = counts
    .filter(([, count]) => count)
    .map(([tone, count, word]) => make("span", { class: tone }, `${number(count)} ${word}`));
  return make("span", { class: "tally" }, ...parts);
}

function stepRow(context, index) {
  const time = context.start + context.seconds[index];
  const date = day(time) === day(context.start) ? "" : `${day(time).slice(5)} `;
  const when = make("td", { class: "time" }, date + clock(time));
  if (context.steps[index] === COMPACTION) {
    return make("tr", { class: "compaction" }, when, make("td", { colspan: 5 }, make("span", {}, "compacted")));
  }
  const { name, share, status, why, detail, channel, hash, bytes, failed } = outcome(context.steps[index]);
  const [tone, mark] = failed ? ["bad", "✗"] : (MARKS[status] ?? ["quiet", "·"]);
  const verdict = `${mark} ${WORDS[status] ?? status}`;
  const isRoutine = status === "native" && detail.startsWith("assumed"); // the caption says so, once
  return make(
    "tr",
    {},
    when,
    make("td", { class: "what" }, make("i", { "data-share": share, title: share }), name),
    make("td", { class: "quiet" }, why, detail && !isRoutine && make("div", { class: failed ? "bad" : "" }, detail)),
    make("td", { class: "number" }, hash && number(bytes)),
    make("td", { class: "hash" }, hash),
    make("td", { class: tone, title: channel ? `by ${channel}` : detail }, verdict),
  );
}

function timeline(context, indexes = [...context.steps.keys()]) {
  const titles = ["Time", "Document", "Why", "Bytes", "SHA-256", "Evidence"];
  const head = titles.map((title) => make("th", { scope: "col", class: title === "Bytes" ? "number" : "" }, title));
  const body = make("tbody", {});
  const table = make("table", { class: "timeline" }, make("thead", {}, make("tr", {}, ...head)), body);
  const paging = { first: 20, step: 500, noun: "step" };
  const pager = paged(body, indexes, (index) => stepRow(context, index), paging);
  return make("div", { class: "inside" }, make("div", { class: "wide" }, table), indexes.length > paging.first && pager);
}

function contextRow({ context, indexes }, place, scale) {
  const about = topic(context);
  const summary = make(
    "summary",
    { class: "context" },
    make("span", { class: context.child ? "clip child" : "clip", title: context.title }, context.title),
    make("span", { class: "clip" }, data.hosts[context.host] ?? context.host),
    make("span", { class: "quiet clip" }, `${day(context.start)} ${clock(context.start).slice(0, 5)}`),
    make("span", { class: "hash clip", title: `session ${context.session}` }, context.session.slice(0, context.telling)),
    strip(context, scale),
    make("span", { class: "number" }, tokens(bytesOf(context)), make("span", { class: "quiet" }, tokens(bytesOf(context)) === "1" ? " token" : " tokens")),
    tally(context),
    about && make("span", { class: "topic quiet clip", title: about }, about),
  );
  const row = make("details", {}, summary);
  const draw = () => row.open && row.children.length === 1 && row.append(timeline(context, indexes));
  row.addEventListener("toggle", draw);
  row.open = place === 0;
  draw();
  return row;
}

// Each word must be in the step or in its context's own line. Compactions stay, as they explain repeats.
function matching(context, words, evidence) {
  const line = `${context.title} ${context.host} ${data.hosts[context.host]} ${context.session}`.toLowerCase();
  const rest = words.filter((word) => !line.includes(word));
  if (!rest.length && !evidence) return { context };
  const fits = (each) =>
    (!evidence || (evidence === "failed" ? each.failed : each.status === evidence)) &&
    rest.every((word) => (each.text ??= `${each.name} ${each.why} ${each.hash}`.toLowerCase()).includes(word));
  const { steps } = context;
  const indexes = [...steps.keys()].filter((index) => steps[index] === COMPACTION || fits(outcome(steps[index])));
  return indexes.some((index) => steps[index] !== COMPACTION) ? { context, indexes } : null;
}

function drawContexts() {
  const [words, host, evidence] = [wordsOf(byId("context-text")), byId("context-host").value, byId("context-evidence").value];
  const found = data.contexts
    .filter((context) => !host || context.host === host)
    .map((context) => (words.length || evidence ? matching(context, words, evidence) : { context }))
    .filter(Boolean);
  const scale = largest(found, ({ context }) => bytesOf(context));
  const list = make("div", {});
  const paging = { first: 12, step: 100, noun: "context" };
  byId("context-list").replaceChildren(list, paged(list, found, (each, place) => contextRow(each, place, scale), paging));
}

if (data.contexts.length) {
  byId("contexts").querySelector(".filters").addEventListener("input", drawContexts);
  drawContexts();
}
