/** Fetches shader sources. */

/**
 * The files of `shaders/` with these names, joined in order.
 * @param {string[]} names
 */
export async function shaderSource(...names) {
  const texts = names.map(async (name) => {
    const response = await fetch(`shaders/${name}`);
    if (!response.ok) throw new Error(`shaders/${name} answered ${response.status}`);
    return response.text();
  });
  return (await Promise.all(texts)).join("\n");
}
