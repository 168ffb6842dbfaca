// Keeps one vis.Network on its element across reruns, and changes only what differs.
const LARGEST_FIT = 1.4;

export default function (component) {
  const parent = component.parentElement;
  const frame = parent.querySelector(".frame") ?? parent.appendChild(element("div", "frame"));
  frame.style.height = `${component.data.height}px`;
  frame.component = component;
  if (window.vis?.Network) draw(frame);
  else window.addEventListener("vis-network", () => draw(frame), { once: true });
  return () => {
    frame.network?.destroy();
    frame.remove();
  };
}

function element(tag, className) {
  return Object.assign(document.createElement(tag), { className });
}

function draw(frame) {
  const { data } = frame.component;
  if (!frame.network) build(frame);
  const { network, nodes, edges } = frame;
  frame.firstChild.ariaLabel = data.description;
  applyTheme(frame);

  const newScene = frame.scene !== data.scene;
  if (newScene) {
    edges.clear();
    nodes.clear();
  }
  const grown = data.nodes.some((node) => !nodes.get(node.id));
  // A node that is already drawn stays where it is, also after a drag.
  const placed = data.nodes.map(({ x, y, ...node }) => (nodes.get(node.id) ? node : { x, y, ...node }));
  dropMissing(edges, data.edges);
  dropMissing(nodes, data.nodes);
  putChanged(nodes, placed.map((node) => withRing(node, node.id === data.selected && data.colours.accent)));
  putChanged(edges, data.edges);
  network.selectNodes(data.selected !== null && nodes.get(data.selected) ? [data.selected] : []);
  frame.scene = data.scene;
  if (newScene || grown) fit(network);
}

function build(frame) {
  const canvas = frame.appendChild(element("div", "network"));
  canvas.role = "img";
  const [nodes, edges] = [new vis.DataSet(), new vis.DataSet()];
  const network = new vis.Network(canvas, { nodes, edges }, {
    physics: false,
    layout: { improvedLayout: false },
    edges: { smooth: false, selectionWidth: 0.5, hoverWidth: 0.5 },
    // The wheel scrolls the page, as it does everywhere else.
    interaction: { hover: true, tooltipDelay: 120, zoomView: false },
  });
  Object.assign(frame, { network, nodes, edges });

  for (const [event, trigger] of [["click", "clicked"], ["doubleClick", "doubled"]]) {
    network.on(event, ({ nodes: [node] }) => node !== undefined && frame.component.setTriggerValue(trigger, node));
  }
  network.on("hoverNode", () => frame.classList.add("pointing"));
  network.on("blurNode", () => frame.classList.remove("pointing"));
  network.on("resize", () => setTimeout(() => fit(network)));

  const zoom = frame.appendChild(element("div", "zoom"));
  const by = (factor) => () => network.moveTo({ scale: network.getScale() * factor });
  const buttons = [["+", "Zoom in", by(1.4)], ["−", "Zoom out", by(1 / 1.4)], ["Fit", "Fit", () => fit(network)]];
  for (const [textContent, ariaLabel, onclick] of buttons) {
    zoom.append(Object.assign(element("button", ""), { textContent, ariaLabel, onclick }));
  }
}

function applyTheme(frame) {
  const { color, backgroundColor, fontFamily } = getComputedStyle(frame);
  if (frame.theme === color) return;
  frame.theme = color;
  const { link, accent } = frame.component.data.colours;
  frame.network.setOptions({
    nodes: { font: { color, face: fontFamily, size: 14, strokeWidth: 3, strokeColor: backgroundColor } },
    edges: { color: { color: link, highlight: accent, hover: accent, inherit: false } },
  });
}

function withRing(node, ring) {
  const color = { background: node.color, border: ring || node.color };
  return { ...node, borderWidth: ring ? 4 : 1, borderWidthSelected: 4, color: { ...color, highlight: color, hover: color } };
}

function dropMissing(drawn, wanted) {
  const kept = new Set(wanted.map((item) => item.id));
  drawn.remove(drawn.getIds().filter((id) => !kept.has(id)));
}

function putChanged(drawn, wanted) {
  const differs = (item, old) => !old || Object.keys(item).some((key) => JSON.stringify(item[key]) !== JSON.stringify(old[key]));
  drawn.update(wanted.filter((item) => differs(item, drawn.get(item.id))));
}

function fit(network) {
  network.fit({ maxZoomLevel: LARGEST_FIT });
}
