// The HTTP API's routes and fields, from the server's OpenAPI description.
import { useLoad } from "../hooks.js";
import { html } from "../preact.js";
import { Loaded } from "../widgets/basics.js";

const nameOf = (reference) => reference.split("/").pop();

/** A schema in a few words, such as "list of Hit" or "integer | null". */
function typeOf(schema) {
  if (schema.$ref) return nameOf(schema.$ref);
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.join(" | ");
  if (schema.items) return `list of ${typeOf(schema.items)}`;
  return schema.contentMediaType ? "file" : (schema.type ?? "any");
}

const fieldsOf = ({ properties = {}, required = [] }) =>
  Object.entries(properties).map(([name, schema]) => ({
    name,
    schema,
    required: required.includes(name),
  }));

const schemaOf = (message) => Object.values(message?.content ?? {})[0]?.schema;

const Fields = ({ fields }) => html`
  <ul>
    ${fields.map(
      ({ name, schema, required }) => html`
      <li><code>${name}</code>: ${typeOf(schema)}${required && ", required"}. ${schema.description}</li>`,
    )}
  </ul>`;

function Route({ path, method, route, schemas }) {
  const body = schemaOf(route.requestBody);
  const form = body?.$ref ? fieldsOf(schemas[nameOf(body.$ref)]) : [];
  const json = body && !body.$ref ? [{ name: "JSON body", schema: body, required: true }] : [];
  const [status, response] = Object.entries(route.responses)[0];
  const answer = schemaOf(response);
  return html`
    <section class="card">
      <h2>${method.toUpperCase()} <code>${path}</code></h2>
      <p>${route.description}</p>
      <${Fields} fields=${[...(route.parameters ?? []), ...form, ...json]} />
      <p>Answers ${status}${answer && ` with ${typeOf(answer)}`}.</p>
    </section>`;
}

export function Docs() {
  const description = useLoad(async () => (await fetch("/openapi.json")).json(), []);
  return html`
    <h1>HTTP API</h1>
    <p>For programs, the same description is at <a href="/openapi.json" target="_blank">/openapi.json</a>.</p>
    <${Loaded} from=${description}>${({ paths, components: { schemas } }) => html`
      ${Object.entries(paths).flatMap(([path, routes]) =>
        Object.entries(routes).map(
          ([method, route]) => html`<${Route} ...${{ path, method, route, schemas }} />`,
        ),
      )}
      ${Object.entries(schemas)
        .filter(([name]) => !name.startsWith("Body_"))
        .map(
          ([name, schema]) =>
            html`<section class="card"><h2>${name}</h2><${Fields} fields=${fieldsOf(schema)} /></section>`,
        )}`}
    <//>`;
}
