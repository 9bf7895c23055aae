// The table of rules and notes.

const MOST_CHARACTERS = 26;
const hasHistory = data.contexts.length > 0;
const order = { key: hasHistory ? "spent" : "bytes", sign: -1 };

function copier(command) {
  const code = make("code", {}, command);
  const button = make("button", { type: "button", "aria-label": `Copy ${command}` }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  return make("span", { class: "command" }, code, button);
}

function triggers(each) {
  const text = each.kind === "rule" ? each.triggers : "a prompt about it";
  return text.length > MOST_CHARACTERS ? make("details", {}, make("summary", { class: "clip" }, text)) : text;
}

function rankedRow(each, scale) {
  const share = each.kind === "rule" ? "rules" : "memory";
  const figure = (key, text) => {
    const bar = key === order.key && make("span", { class: "bar" }, each[key] && segment(share, each[key], scale));
    return make("td", { class: "number" }, make("span", { class: "gauge" }, bar, text));
  };
  const never = hasHistory ? make("span", { class: "warn" }, "never fired") : "–";
  const caveat = each.native && make("div", { class: "quiet" }, "some hosts load it even so");
  return make(
    "tr",
    {},
    make("th", { scope: "row" }, make("i", { "data-share": share, title: each.kind }), each.name),
    make("td", { class: "quiet" }, triggers(each)),
    figure("bytes", tokens(each.bytes)),
    figure("spent", hasHistory ? tokens(each.spent) : "–"),
    figure("fired", hasHistory ? number(each.fired) : "–"),
    make("td", { class: "quiet" }, each.fired ? day(each.last) : never),
    make("td", {}, each.muted ? make("span", { class: "quiet" }, "muted") : copier(each.command), caveat),
  );
}

function drawRanking() {
  const [card, words, kind] = [byId("rule-list"), wordsOf(byId("rule-text")), byId("rule-kind").value];
  const found = data.ranked
    .filter((each) => !kind || (kind === "never" ? !each.fired : each.kind === kind))
    .filter((each) => words.every((word) => `${each.name} ${each.triggers}`.toLowerCase().includes(word)))
    .sort((a, b) => order.sign * (a[order.key] - b[order.key]));
  for (const button of card.querySelectorAll("[data-sort]")) {
    const direction = order.sign < 0 ? "descending" : "ascending";
    button.parentElement.setAttribute("aria-sort", button.dataset.sort === order.key ? direction : "none");
  }
  const [body, scale] = [card.querySelector("tbody"), largest(found, (each) => each[order.key])];
  body.replaceChildren();
  card.querySelector(".pager")?.remove();
  card.append(paged(body, found, (each) => rankedRow(each, scale), { first: 20, step: 200, noun: "file" }));
}

if (data.ranked.length) {
  byId("rules").querySelector(".filters").addEventListener("input", drawRanking);
  for (const button of byId("rule-list").querySelectorAll("[data-sort]")) {
    button.addEventListener("click", () => {
      order.sign = button.dataset.sort === order.key ? -order.sign : -1;
      order.key = button.dataset.sort;
      drawRanking();
    });
  }
  drawRanking();
}
