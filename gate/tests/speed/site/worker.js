importScripts("level.js", "draw.js");

self.onmessage = ({ data }) => {
  if (!data.getContext) return postMessage(burn(level * data));
  if (location.search) return loop(shadows(data));
  const [, draw] = gradient(data);
  loop(() => draw(burn(level * 8)));
};
