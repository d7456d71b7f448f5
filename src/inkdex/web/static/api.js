// Calls to the server, and the addresses of what it holds.
import { address, pairs } from "./router.js";
import { askPassword } from "./widgets/password.js";

/** The response. A locked PDF makes it ask for the password, and try again. */
export async function call(path, options) {
  const response = await fetch(`/api${path}`, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { detail, locked } = await response.json().catch(() => ({}));
  if (locked && (await unlock(detail))) return call(path, options);
  if (response.status === 401) throw new Error("You are signed out. Reload the page to sign in.");
  throw new Error(detail ?? `The server answered ${response.status}.`);
}

/** Whether the user gave a password. */
export async function unlock(reason) {
  const password = await askPassword(reason);
  if (password) await call("/passwords", asForm({ password }));
  return Boolean(password);
}

export function asForm(fields, method = "POST") {
  const body = new FormData();
  for (const [key, value] of pairs(fields)) body.append(key, value);
  return { method, body };
}

export const asJson = (value, method = "POST") => ({
  method,
  body: JSON.stringify(value),
  headers: { "Content-Type": "application/json" },
});

export const json = async (path, options) => (await call(path, options)).json();
export const get = (path, fields) => json(address(path, fields));
export const post = (path, fields = {}) => json(path, asForm(fields));
export const change = (method, path, fields) => call(address(path, fields), { method });
export const namedMarks = (ids) => json("/marks", asJson(ids));

/** Save a response as a file. A ZIP that lacks some files is saved, and then reported. */
export async function download(path, options, name) {
  const response = await call(path, options);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const leftOut = Number(response.headers.get("Inkdex-Left-Out"));
  if (leftOut) {
    const files = leftOut === 1 ? "1 file that is" : `${leftOut} files that are`;
    throw new Error(`The ZIP lacks ${files} missing or changed. See inkdex-left-out.csv in it.`);
  }
}

/** A page of an indexed file, of an upload or of a job's document: in the app, and under /api. */
function pagePath({ file, upload, job, document, page }) {
  const scan = upload
    ? `/uploads/${encodeURIComponent(upload)}`
    : job
      ? `/jobs/${encodeURIComponent(job)}/documents/${encodeURIComponent(document)}`
      : `/files/${encodeURIComponent(file)}`;
  return `${scan}/pages/${encodeURIComponent(page ?? 1)}`;
}

export const getPage = (place) => get(pagePath(place));
export const pageImage = (place, fields) => address(`/api${pagePath(place)}/image`, fields);
export const pageLink = (place, fields) =>
  address(pagePath(place), { box: place.box?.join(), ...fields });
export const markPicture = (mark) => `/api/marks/${encodeURIComponent(mark)}/picture`;
export const nameLink = (name) => address("/names", { name });
