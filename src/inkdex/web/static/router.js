// The address is the state of a view. What it does not hold is kept for each entry of the history.
import { useEffect, useLayoutEffect, useReducer } from "./preact.js";

/** Fields as pairs, with a list repeated and empty values left out. */
export const pairs = (fields) =>
  Object.entries(fields)
    .flatMap(([key, value]) => [value].flat().map((one) => [key, one]))
    .filter(([, value]) => value != null && value !== "");

export function address(path, fields = {}) {
  const query = String(new URLSearchParams(pairs(fields)));
  return query ? `${path}?${query}` : path;
}

const newEntry = () => ({ entry: `entry ${Date.now()} ${Math.random()}` });
const entry = () => history.state.entry;
const kept = () => JSON.parse(sessionStorage.getItem(entry())) ?? {};
const keep = (key, value) =>
  sessionStorage.setItem(entry(), JSON.stringify({ ...kept(), [key]: value }));
const useRedraw = () => useReducer((count) => count + 1, 0)[1];

export function go(to, { replace = false } = {}) {
  if (replace) history.replaceState(history.state, "", to);
  else history.pushState(newEntry(), "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Change some fields of the current address. */
export function amend(fields) {
  const others = [...new URLSearchParams(location.search)].filter(([key]) => !(key in fields));
  const query = new URLSearchParams([...others, ...pairs(fields)]);
  go(location.pathname + (query.size ? `?${query}` : ""), { replace: true });
}

/** State that outlasts Back and a reload. */
export function useKept(key, initial) {
  const redraw = useRedraw();
  return [kept()[key] ?? initial, (value) => (keep(key, value), redraw())];
}

// A view loads its content after it opens, so the browser cannot restore its scroll position.
let shownEntry = null;
let scrollGoal = null;

function scrollToGoal() {
  if (scrollGoal === null) return;
  scrollTo(0, scrollGoal);
  if (scrollY >= scrollGoal - 1) scrollGoal = null;
}

/** The address, and a key for the history's entry. */
export function useLocation() {
  const redraw = useRedraw();
  useEffect(() => {
    addEventListener("popstate", redraw);
    return () => removeEventListener("popstate", redraw);
  }, []);
  useLayoutEffect(() => {
    [shownEntry, scrollGoal] = [entry(), kept().scroll ?? 0];
    scrollToGoal();
  }, [entry()]);
  return [new URL(location.href), entry()];
}

history.scrollRestoration = "manual";
if (!history.state) history.replaceState(newEntry(), "");
addEventListener("popstate", () => history.state || history.replaceState(newEntry(), ""));
new ResizeObserver(scrollToGoal).observe(document.body);
for (const input of ["wheel", "pointerdown", "keydown"]) {
  addEventListener(input, () => (scrollGoal = null), { passive: true });
}
for (const change of ["scroll", "click", "pagehide"]) {
  const save = () => scrollGoal === null && shownEntry === entry() && keep("scroll", scrollY);
  addEventListener(change, save, { capture: true });
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.button;
  if (!link || modified || link.target || event.defaultPrevented || link.download) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
