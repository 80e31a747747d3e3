// Draws the output against one input.

const LEFT = 62, RIGHT = 325, TOP = 10, BOTTOM = 182;

// `points` are pairs of texts. `choices` are the input's named values, if it has any.
export function plot(svg, points, across, output, choices) {
  const shape = (tag, attributes, text = "") => {
    const node = document.createElementNS(svg.namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
    svg.append(node);
  };
  const known = points
    .map(([x, y]) => [choices.length ? choices.indexOf(x) : Number(x), Number(y)])
    .filter((point) => point.every(Number.isFinite));
  svg.replaceChildren();
  if (!known.length) return;
  const x = choices.length ? namedAxis(choices) : axis(known.map((point) => point[0]), LEFT, RIGHT);
  const y = axis(known.map((point) => point[1]), BOTTOM, TOP);
  for (const [value, label] of x.ticks) {
    shape("line", { x1: x.at(value), x2: x.at(value), y1: TOP, y2: BOTTOM });
    shape("text", { x: x.at(value), y: BOTTOM + 16, "text-anchor": "middle" }, label);
  }
  for (const [value, label] of y.ticks) {
    shape("line", { x1: LEFT, x2: RIGHT, y1: y.at(value), y2: y.at(value) });
    shape("text", { x: LEFT - 8, y: y.at(value) + 4, "text-anchor": "end" }, label);
  }
  const middle = { "text-anchor": "middle", "font-weight": 600 };
  shape("text", { x: (LEFT + RIGHT) / 2, y: BOTTOM + 33, ...middle }, across);
  shape("text", { transform: `translate(10 ${(TOP + BOTTOM) / 2}) rotate(-90)`, ...middle }, output);
  for (const [a, b] of known) shape("circle", { cx: x.at(a), cy: y.at(b), r: 4.5 });
}

// An axis whose ticks are round numbers, and which holds every value.
function axis(values, start, end) {
  const least = Math.min(...values), most = Math.max(...values), size = Math.max(-least, most);
  const span = most - least > size * 1e-9 ? most - least : size || 1;
  const unit = 10 ** Math.floor(Math.log10(span / 4));
  const step = unit * [1, 2, 5, 10].find((times) => unit * times * 5 >= span);
  const first = Math.floor(least / step), count = Math.max(1, Math.ceil(most / step) - first);
  const ticks = Array.from({ length: count + 1 }, (_, place) => Number(((first + place) * step).toPrecision(12)));
  const label = (tick) => (String(tick).length > 7 ? tick.toExponential() : String(tick));
  return {
    ticks: ticks.map((tick) => [tick, label(tick)]),
    at: (value) => start + ((value / step - first) / count) * (end - start),
  };
}

function namedAxis(choices) {
  return {
    ticks: choices.map((name, place) => [place, name]),
    at: (place) => LEFT + ((place + 0.5) / choices.length) * (RIGHT - LEFT),
  };
}
