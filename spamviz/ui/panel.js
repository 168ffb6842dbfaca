// Shows HTML that Python made, and sends back clicks on cases and what is done in the verdict bar.
const RESEND = 2000; // milliseconds
const IDLE = "[data-test-script-state=notRunning][data-test-connection-state=CONNECTED]";
const panels = new WeakMap();
// Kept across cases, so that a look at one member does not lose the exceptions made so far.
const ticks = new Map();
const tickOf = (subject, box) => JSON.stringify([subject, box.ariaLabel, box.defaultChecked]);

export default function ({ data, parentElement, setTriggerValue }) {
  if (!panels.has(parentElement)) {
    const root = document.createElement("div");
    root.className = "sv";
    parentElement.append(root);
    panels.set(parentElement, { root });
  }
  const panel = panels.get(parentElement);
  const { root } = panel;
  draw(panel, data);

  root.onclick = (event) => {
    const link = event.target.closest("a[data-case]");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      setTriggerValue("action", { do: "open", query: Object.fromEntries(new URL(link.href).searchParams) });
    }
    const button = event.target.closest("button[name]");
    // Until the answer comes, a second press would fall on a case that nobody has seen.
    if (!button || panel.resending) return;
    const left = document.querySelectorAll(".sv input[name=member]:not(:checked)");
    const action = {
      do: button.name,
      turn: data.turn,
      subject: data.subject,
      seen: data.seen,
      reason: root.querySelector("select")?.value ?? "",
      note: root.querySelector("input[name=note]")?.value ?? "",
      unticked: [...left].map((box) => Number(box.value)),
    };
    setTriggerValue("action", action);
    // Streamlit drops a request that a later one overtakes. The server acts once on each turn.
    panel.resending = setInterval(() => {
      if (!root.isConnected) stopResending(panel);
      else if (document.querySelector(IDLE)) setTriggerValue("action", action);
    }, RESEND);
    button.blur();
  };
  root.onchange = (event) => {
    if (event.target.name === "member") ticks.set(tickOf(data.subject, event.target), event.target.checked);
    fitVerdicts(root);
    if (event.target.name !== "note") event.target.blur();
  };

  document.removeEventListener("keydown", panel.onKey);
  panel.onKey = (event) => press(root, event);
  if (root.querySelector("[data-key]")) document.addEventListener("keydown", panel.onKey);
  return () => document.removeEventListener("keydown", panel.onKey);
}

function stopResending(panel) {
  clearInterval(panel.resending);
  panel.resending = null;
}

function draw(panel, data) {
  const { root } = panel;
  const same = panel.subject === data.subject;
  if (panel.turn !== data.turn) stopResending(panel);
  if (!same || panel.html !== data.html) {
    // A redraw of the same case keeps what the moderator has typed.
    const kept = same ? [...root.querySelectorAll("select, input[name=note]")] : [];
    const focused = document.activeElement;
    root.innerHTML = data.html;
    for (const old of kept) {
      const field = root.querySelector(`[name=${old.name}]`);
      if (field) field.value = old.value;
      if (old === focused) field?.focus();
    }
    for (const box of root.querySelectorAll("input[name=member]"))
      box.checked = ticks.get(tickOf(data.subject, box)) ?? box.checked;
    fitVerdicts(root);
    if (!same && panel.subject) root.closest("[data-testid=stMain]")?.scrollTo(0, 0);
  }
  Object.assign(panel, { subject: data.subject, html: data.html, turn: data.turn });
}

// A reason belongs to one verdict, so choosing it rules out the other two.
function fitVerdicts(root) {
  const fitting = root.querySelector("select")?.selectedOptions[0]?.dataset.verdict;
  for (const button of root.querySelectorAll("button[data-verdict]"))
    button.disabled = Boolean(fitting) && button.name !== fitting;
}

function press(root, event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  const field = event.composedPath()[0];
  if (field.matches?.("input:not([type=checkbox]), textarea, select, [contenteditable=true]")) {
    if (root.contains(field) && ["Enter", "Escape"].includes(event.key)) field.blur();
    return;
  }
  if (document.querySelector("[role=dialog], [role=listbox], [data-testid=stPopoverBody]")) return;
  const target = [...root.querySelectorAll("[data-key]")].find((it) => it.dataset.key === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  if (target.matches("option")) {
    target.selected = true;
    fitVerdicts(root);
  } else if (target.matches("input")) target.focus();
  else target.click();
}
