// Calls to the server, and hooks that follow them.
import { createContext, useEffect, useState } from "./preact.js";
import { address, pairs } from "./router.js";

/** The index's status, and `refresh`. */
export const Index = createContext();

async function call(path, options) {
  const response = await fetch(`/api${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is inkdex serve still running?");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status}.`);
}

export function asForm(fields) {
  const body = new FormData();
  for (const [key, value] of pairs(fields)) body.append(key, value);
  return { method: "POST", body };
}

export const asJson = (value) => ({
  method: "POST",
  body: JSON.stringify(value),
  headers: { "Content-Type": "application/json" },
});

export const get = async (path, fields) => (await call(address(path, fields))).json();
export const post = async (path, fields = {}) => (await call(path, asForm(fields))).json();
export const change = (method, path, fields) => call(address(path, fields), { method });

export async function download(path, options, name) {
  const href = URL.createObjectURL(await (await call(path, options)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const markPicture = (mark) => `/api/marks/${mark}/picture`;
export const pageImage = ({ file, page }, fields) =>
  address(`/api/files/${file}/pages/${page}/image`, fields);
export const pageLink = ({ file, page, box }) =>
  address(`/files/${file}/pages/${page}`, { box: box?.join(",") });

/** Load when `keys` change. The last data stays while the next is loading. */
export function useLoad(load, keys) {
  const [state, setState] = useState({ loading: true });
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    setState(({ data }) => ({ data, loading: true }));
    load().then(
      (data) => wanted && setState({ data }),
      (error) => wanted && setState({ error }),
    );
    return () => (wanted = false);
  }, [...keys, round]);
  return { ...state, reload: () => setRound((n) => n + 1) };
}

/** A list that grows: `load` gets the last item so far. */
export function usePaged(load, size, keys) {
  const [pages, setPages] = useState({ keys: null, earlier: [] });
  const earlier = String(pages.keys) === String(keys) ? pages.earlier : [];
  const state = useLoad(async () => {
    const found = await load(earlier.at(-1));
    return { items: [...earlier, ...found], full: found.length === size };
  }, [...keys, earlier.length]);
  return { ...state, more: () => setPages({ keys, earlier: state.data.items }) };
}

/** Wrap an event handler that may be slow or fail. */
export function useAction() {
  const [state, setState] = useState({});
  const run =
    (work) =>
    async (...given) => {
      setState({ busy: true });
      try {
        await work(...given);
        setState({});
      } catch (error) {
        setState({ error });
      }
    };
  return { ...state, run };
}

export const isOver = (job) => !["waiting", "running"].includes(job.state);

/** Follow a background job until it is over. */
export function useJob(id) {
  const state = useLoad(async () => (id ? get(`/jobs/${encodeURIComponent(id)}`) : null), [id]);
  useEffect(() => {
    if (!state.data || isOver(state.data)) return;
    const timer = setTimeout(state.reload, 250);
    return () => clearTimeout(timer);
  }, [state.data]);
  return state.data?.id === id ? state : { ...state, data: undefined };
}
