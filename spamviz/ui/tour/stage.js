// Tells Python how much room the picture has, and turns keys into presses of Back and Next.
// A presenter's remote sends Page Up and Page Down.
const BUTTONS = { ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next" };

export default function ({ parentElement, setStateValue }) {
  const picture = document.querySelector(".st-key-tour_picture");
  let timer;
  const measure = () => {
    const size = [picture.clientWidth, picture.clientHeight];
    if (!size[0] || parentElement.toldSize === String(size)) return;
    parentElement.toldSize = String(size);
    setStateValue("size", size);
  };
  const watcher = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(measure, 100);
  });
  watcher.observe(picture);

  const press = (event) => {
    if (!BUTTONS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const steering = event.composedPath()[0].closest?.("input:not([type=checkbox]), [role=slider], [role=radiogroup]");
    if (steering && event.key.startsWith("Arrow")) return;
    // Heard first and kept here, since the map and the graph would take the arrows too.
    event.preventDefault();
    event.stopPropagation();
    document.querySelector(`.st-key-tour_${BUTTONS[event.key]} button`)?.click();
  };
  window.addEventListener("keydown", press, true);
  return () => {
    watcher.disconnect();
    clearTimeout(timer);
    window.removeEventListener("keydown", press, true);
  };
}
