/** Reads what a WGSL module declares: its bindings, the layout of its uniforms, and its vertex inputs. */

/** @import { Block, Member } from "../bytes.js" */
import { newBlock } from "../bytes.js";

/** @typedef {{ group: number, binding: number, name: string, writes: boolean, block?: Block }} Declared */
/** @typedef {{ size: number, align: number, members: Member[] }} Layout */

const MOST_MEMBERS = 2048;

/** @type {(size: number, align: number) => number} */
const roundedUp = (size, align) => Math.ceil(size / align) * align;

/** @type {(text: string, name: string) => number | undefined} */
const wgslAttribute = (text, name) => {
  const [, value] = new RegExp(`@${name}\\s*\\(\\s*(\\d+)`).exec(text) ?? [];
  return value ? Number(value) : undefined;
};

/**
 * Splits at the commas that no bracket encloses.
 * @param {string} text
 */
function wgslList(text) {
  const parts = [""];
  let depth = 0;
  for (const letter of text) {
    depth += "<(".includes(letter) ? 1 : ">)".includes(letter) ? -1 : 0;
    if (letter === "," && !depth) parts.push("");
    else parts[parts.length - 1] += letter;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

/**
 * The layout of a type, by the rules of the WGSL specification. Throws on one that it does not know.
 * @param {string} code
 * @param {string} type
 * @returns {Layout}
 */
function wgslLayout(code, type) {
  const plain = /^(?:vec(\d)|mat(\d)x(\d))?<?([fiuh])(32|16)?>?$/.exec(type.replace(/\s/g, ""));
  if (plain && (plain[1] || plain[2] || plain[5])) {
    const [rows, columns] = [Number(plain[1] ?? plain[3] ?? 1), Number(plain[2] ?? 1)];
    const unit = plain[4] === "h" || plain[5] === "16" ? 2 : 4;
    const align = (rows === 3 ? 4 : rows) * unit;
    const array = plain[4] === "f" ? Float32Array : plain[4] === "i" ? Int32Array : Uint32Array;
    const member = {
      name: "",
      type: array,
      offset: 0,
      rows,
      columns,
      columnStride: align,
      count: 1,
      stride: 0,
    };
    return { size: columns > 1 ? columns * align : rows * unit, align, members: unit === 4 ? [member] : [] };
  }
  const [, inner] = /^array\s*<(.*)>$/s.exec(type) ?? [];
  if (inner) return wgslArray(code, wgslList(inner));
  const [, alias] = new RegExp(`\\balias\\s+${type}\\s*=\\s*([^;]+?)\\s*;`).exec(code) ?? [];
  if (alias) return wgslLayout(code, alias);

  const [, body] = new RegExp(`\\bstruct\\s+${type}\\s*\\{([^}]*)\\}`).exec(code) ?? [];
  /** @type {Layout} */
  const struct = { size: 0, align: 1, members: [] };
  for (const field of wgslList(body)) {
    const [, name, fieldType] = /(\w+)\s*:\s*(.+)$/s.exec(field) ?? [];
    const own = wgslLayout(code, fieldType);
    const align = wgslAttribute(field, "align") ?? own.align;
    const offset = roundedUp(struct.size, align);
    struct.members.push(...movedMembers(own.members, `.${name}`, offset));
    struct.size = offset + (wgslAttribute(field, "size") ?? own.size);
    struct.align = Math.max(struct.align, align);
  }
  return { ...struct, size: roundedUp(struct.size, struct.align) };
}

/** @type {(members: Member[], prefix: string, by: number) => Member[]} */
const movedMembers = (members, prefix, by) =>
  members.map((member) => ({ ...member, name: prefix + member.name, offset: by + member.offset }));

/** @type {(code: string, parameters: string[]) => Layout} */
function wgslArray(code, [type, length]) {
  const constant = new RegExp(`\\bconst\\s+${length}\\b[^=;]*=\\s*(\\d+)[iu]?\\s*;`);
  const count = Number(/^(\d+)[iu]?$/.exec(length)?.[1] ?? constant.exec(code)?.[1]);
  if (!count) throw new Error("the length is an expression");
  const { size, align, members } = wgslLayout(code, type);
  const stride = roundedUp(size, align);
  const isPlain = members.length === 1 && !members[0].name && members[0].count === 1;
  if (!isPlain && count * members.length > MOST_MEMBERS) throw new Error("it has too many members");
  const all = isPlain
    ? [{ ...members[0], count, stride }]
    : [...Array(count).keys()].flatMap((at) => movedMembers(members, `[${at}]`, at * stride));
  return { size: count * stride, align, members: all };
}

/**
 * A uniform whose layout cannot be told has no block, and is compared as a buffer.
 * @type {(code: string, name: string, type: string) => Block | undefined}
 */
function wgslBlock(code, name, type) {
  try {
    const { size, members } = wgslLayout(code, type);
    return newBlock(movedMembers(members, name, 0), size);
  } catch {
    return undefined;
  }
}

/**
 * The text of an entry point, and of the functions that it calls.
 * @param {string} code
 * @param {string} entry
 */
function wgslReached(code, entry) {
  const functions = new Map(code.split(/\bfn\s+/).map((text) => [/^\w*/.exec(text)?.[0], text]));
  const reached = new Set([entry]);
  let text = "";
  for (const name of reached) {
    // What follows a function's last brace is the next declaration.
    const own = functions.get(name)?.replace(/\}[^}]*$/, "") ?? "";
    for (const word of own.match(/\w+/g) ?? []) if (functions.has(word)) reached.add(word);
    text += own;
  }
  return text;
}

/**
 * @param {string} source
 * @param {string} stage
 * @param {string} [entryPoint]
 */
export function readWgsl(source, stage, entryPoint) {
  const code = source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, " ");
  const entry = entryPoint ?? new RegExp(`@${stage}\\b[^{]*?\\bfn\\s+(\\w+)`).exec(code)?.[1] ?? "";
  const reached = wgslReached(code, entry);
  const used = new Set(reached.match(/\w+/g));
  const variables = /((?:@\w+\s*\([^)]*\)\s*)+)var\s*(?:<([^>]*)>)?\s*(\w+)\s*:\s*([^;]+?)\s*;/g;
  /** @type {Declared[]} */
  const bindings = [];
  for (const [, attributes, space = "", name, type] of code.matchAll(variables)) {
    const [group, binding] = ["group", "binding"].map((each) => wgslAttribute(attributes, each));
    if (group === undefined || binding === undefined || !used.has(name)) continue;
    const writes = stage !== "vertex" && /write\s*>?$/.test(space.trim() || type);
    const block = space.includes("uniform") ? wgslBlock(code, name, type) : undefined;
    bindings.push({ group, binding, name, writes, block });
  }
  const [parameters] = reached.split(/->|\{/, 1);
  const structs = [...code.matchAll(/\bstruct\s+(\w+)\s*\{([^}]*)\}/g)];
  const taken = structs.filter(([, name]) => parameters.match(/\w+/g)?.includes(name));
  const inputs = [parameters, ...taken.map(([, , body]) => body)].join();
  const located = [...inputs.matchAll(/@location\s*\(\s*(\d+)\s*\)\s*(?:@\w+\s*\([^)]*\)\s*)*(\w+)/g)];
  return { entry, bindings, inputs: new Map(located.map(([, at, name]) => [Number(at), name])) };
}
