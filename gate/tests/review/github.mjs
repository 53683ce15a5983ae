// A stand-in for GitHub's REST API, held to GitHub's own description of it. It prints its address, and gives what it
// holds at /state. Arguments: the description's file, and JSON for how it begins and behaves.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Ajv from "ajv";

const description = JSON.parse(readFileSync(process.argv[2], "utf8"));
const state = { comments: [], refs: {}, objects: {}, closed: {}, faults: [], ...JSON.parse(process.argv[3]) };
const schemas = new Ajv({ strict: false, validateFormats: false, validateSchema: false, logger: false });
const resolved = (it) =>
  it?.$ref
    ? it.$ref
        .split("/")
        .slice(1)
        .reduce((at, key) => at[key], description)
    : it;

// Ajv takes `nullable` only beside a type.
const inlined = (schema) =>
  JSON.parse(JSON.stringify(schema), (_, it) => {
    if (it?.nullable === true && !it.type)
      return { anyOf: [{ type: "null" }, { ...it, nullable: undefined }] };
    return typeof it?.$ref === "string" ? inlined(resolved(it)) : it;
  });

function hold(what, schema, value) {
  if (!schemas.validate(inlined(schema), value)) state.faults.push(`${what}: ${schemas.errorsText()}`);
}

function example(reply) {
  const { value } = resolved(Object.values(reply.content["application/json"].examples)[0]);
  return Array.isArray(value) ? value[0] : value;
}

const merged = (whole, part) =>
  part && whole && typeof part === "object" && !Array.isArray(part)
    ? {
        ...whole,
        ...Object.fromEntries(Object.entries(part).map(([key, it]) => [key, merged(whole[key], it)])),
      }
    : part;

function store(object) {
  const sha = createHash("sha1").update(JSON.stringify(object)).digest("hex");
  state.objects[sha] = object;
  return [201, { sha }];
}

const known = (sha, then) => (sha in state.objects ? then() : [422]);
const refOf = (name) => ({ ref: name, object: { sha: state.refs[name] } });
const fits = (body, then) => (body.length > 65536 ? [422] : then());

function point(name, sha, status) {
  state.refs[name] = sha;
  return [status, refOf(name)];
}

// The description's own example of these does not fit its schema.
const OUTDATED = { labels: [], requested_teams: [] };

const OPERATIONS = {
  "users/get-authenticated": () => [403],
  "pulls/get": ({ id }) => [
    200,
    { ...OUTDATED, head: { sha: state.head }, closed_at: state.closed[id] ?? null },
  ],
  "issues/list-comments": ({ query }) => {
    const size = Math.min(100, Number(query.get("per_page") ?? 30));
    return [200, state.comments.slice((Number(query.get("page") ?? 1) - 1) * size).slice(0, size)];
  },
  "issues/create-comment": ({ body }) =>
    fits(body.body, () => {
      state.comments.push({ id: 9000 + state.comments.length, user: { type: "Bot" }, ...body });
      return [201, state.comments.at(-1)];
    }),
  "issues/update-comment": ({ id, body }) =>
    fits(body.body, () => [
      200,
      Object.assign(
        state.comments.find((it) => it.id === Number(id)),
        body,
      ),
    ]),
  "git/create-blob": ({ body }) => store(body),
  "git/create-tree": ({ body }) => body.tree.reduce((made, { sha }) => known(sha, () => made), store(body)),
  "git/create-commit": ({ body }) => known(body.tree, () => store(body)),
  "git/get-ref": ({ id }) => (`refs/${id}` in state.refs ? [200, refOf(`refs/${id}`)] : [404]),
  "git/create-ref": ({ body }) =>
    body.ref in state.refs ? [422] : known(body.sha, () => point(body.ref, body.sha, 201)),
  "git/update-ref": ({ id, body }) =>
    body.force ? known(body.sha, () => point(`refs/${id}`, body.sha, 200)) : [422],
  "git/delete-ref": ({ id }) => [delete state.refs[`refs/${id}`] && 204],
  "git/list-matching-refs": ({ id }) => [
    200,
    Object.keys(state.refs)
      .filter((it) => it.startsWith(`refs/${id}`))
      .map(refOf),
  ],
};

const routes = Object.entries(description.paths).flatMap(([path, methods]) =>
  Object.entries(methods)
    .filter(([, operation]) => operation.operationId in OPERATIONS)
    .map(([method, operation]) => {
      const pattern = path
        .replace("{owner}/{repo}", "owner/site")
        .replace("{ref}", "(.+)")
        .replace(/{\w+}/, "(\\d+)");
      return { method: method.toUpperCase(), pattern: new RegExp(`^${pattern}$`), operation };
    }),
);

async function answer(request) {
  const { pathname, searchParams: query } = new URL(request.url, "http://127.0.0.1");
  if (pathname === "/state") return [200, state];
  const route = routes.find(({ method, pattern }) => method === request.method && pattern.test(pathname));
  if (!route) return [state.faults.push(`no such operation: ${request.method} ${pathname}`) && 404];
  const { operationId, parameters = [], requestBody, responses } = route.operation;
  const body = requestBody && (await json(request));
  if (body) hold(`the request of ${operationId}`, requestBody.content["application/json"].schema, body);
  const unknown = [...query.keys()].filter((name) => !parameters.some((it) => resolved(it).name === name));
  state.faults.push(...unknown.map((name) => `${operationId} has no parameter ${name}`));

  if (request.headers.authorization !== "Bearer made-up") return [401, { message: "Bad credentials" }];
  if (state.limited-- > 0)
    return [403, { message: "You have exceeded a secondary rate limit" }, { "retry-after": state.wait }];
  if (request.method !== "GET" && state.refuses?.some((start) => operationId.startsWith(start)))
    return [403, { message: "Resource not accessible by integration" }];

  const [status, part] = OPERATIONS[operationId]({ id: route.pattern.exec(pathname)[1], query, body });
  const reply = resolved(responses[status]);
  if (!reply || status === 422) state.faults.push(`${operationId} answered ${status}`);
  if (!part) return [status];
  const whole = Array.isArray(part)
    ? part.map((it) => merged(example(reply), it))
    : merged(example(reply), part);
  hold(`the reply of ${operationId}`, reply.content["application/json"].schema, whole);
  return [status, whole];
}

const server = createServer(async (request, response) => {
  const [status, body, headers] = await answer(request);
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}).listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
// It ends with the test that holds this pipe.
process.stdin.on("end", () => process.exit()).resume();
