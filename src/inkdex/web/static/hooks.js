// Hooks that follow calls to the server.
import { get } from "./api.js";
import { createContext, useContext, useEffect, useRef, useState } from "./preact.js";
import { useKept } from "./router.js";

/** The index's status, with `refresh`, and the server's `jobs`, with `refreshJobs`. */
export const Index = createContext();
export const useIndex = () => useContext(Index);

/** Load when `keys` change. The last data stays while the next is loading, or has failed. */
export function useLoad(load, keys) {
  const [state, setState] = useState({});
  const [round, setRound] = useState(0);
  const asked = JSON.stringify([keys, round]);
  useEffect(() => {
    let wanted = true;
    load().then(
      (data) => wanted && setState({ data, asked }),
      (error) => wanted && setState(({ data }) => ({ data, error, asked })),
    );
    return () => (wanted = false);
  }, [asked]);
  return { ...state, loading: state.asked !== asked, reload: () => setRound((n) => n + 1) };
}

/**
 * A list that grows, and is as long again after Back or a reload. `load` gets the items so far.
 * New `keys` make a new list. A new `version` loads the same list again.
 */
export function usePaged(load, size, keys, version) {
  const [wanted, setWanted] = useKept(`length ${keys}`, size);
  const held = useRef();
  const list = JSON.stringify([keys, version]);
  const state = useLoad(async () => {
    let { items, full } = held.current?.list === list ? held.current : { items: [], full: true };
    while (full && items.length < wanted) {
      const found = await load(items);
      [items, full] = [[...items, ...found], found.length === size];
    }
    return (held.current = { list, items, full });
  }, [list, wanted]);
  return { ...state, more: state.data?.full && (() => setWanted(state.data.items.length + size)) };
}

/** Wrap an event handler that may be slow or fail. It ignores a second press while it runs. */
export function useAction() {
  const [state, setState] = useState({});
  const run =
    (work) =>
    async (...given) => {
      if (state.busy) return;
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

export const useNames = (...keys) => useLoad(() => get("/names"), keys);
export const useFolders = () => useLoad(() => get("/folders"), [useIndex().files]).data ?? [];
