// The address is the state of a view.
import { useEffect, useState } from "./preact.js";

/** Fields as pairs, with a list repeated and empty values left out. */
export const pairs = (fields) =>
  Object.entries(fields)
    .flatMap(([key, value]) => [value].flat().map((one) => [key, one]))
    .filter(([, value]) => value != null && value !== "");

export function address(path, fields = {}) {
  const query = String(new URLSearchParams(pairs(fields)));
  return query ? `${path}?${query}` : path;
}

export function go(to, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", to);
  if (!replace) scrollTo(0, 0);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Change some fields of the current address. */
export function amend(fields) {
  const kept = [...new URLSearchParams(location.search)].filter(([key]) => !(key in fields));
  go(`${location.pathname}?${new URLSearchParams([...kept, ...pairs(fields)])}`, { replace: true });
}

export function useLocation() {
  const [href, setHref] = useState(location.href);
  useEffect(() => {
    const follow = () => setHref(location.href);
    addEventListener("popstate", follow);
    follow();
    return () => removeEventListener("popstate", follow);
  }, []);
  return new URL(href);
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.button;
  if (!link || modified || link.target || link.hasAttribute("download")) return;
  event.preventDefault();
  go(link.getAttribute("href"));
});
