// The one place that knows where the libraries lie. Whatever `html` interpolates stays text.
import { h } from "preact";
import htm from "./vendor/htm.js";

export { createContext, render } from "preact";
export * from "./vendor/hooks.js";
export const html = htm.bind(h);
