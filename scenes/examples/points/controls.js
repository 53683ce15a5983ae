/** The orbit and the form's choices, set by the query, the pointer and the keyboard. */

/** Radians a key press: 180 presses make a full orbit. */
const KEY_TURN = Math.PI / 90;
const DRAG_TURN = 0.006;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {URLSearchParams} query
 */
export function attachControls(canvas, query) {
  const form = document.forms[0];
  const inputs = [...form.querySelectorAll("input")];
  const orbit = { yaw: 0.6, pitch: 0.55, distance: 3.1 };

  for (const input of inputs) {
    if (query.get(input.name) === input.value) input.checked = true;
  }
  addEventListener("keydown", ({ key, target }) => {
    const input = inputs.find((input) => input.dataset.key === key);
    if (input) input.checked = true;
    if (target instanceof HTMLInputElement) return;
    if (key === "ArrowLeft") orbit.yaw -= KEY_TURN;
    if (key === "ArrowRight") orbit.yaw += KEY_TURN;
  });
  canvas.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
    if (!buttons) return;
    orbit.yaw += movementX * DRAG_TURN;
    orbit.pitch = clamp(orbit.pitch + movementY * DRAG_TURN, -1.5, 1.5);
  });
  canvas.addEventListener("wheel", ({ deltaY }) => {
    // The camera stays outside the scene, so nothing crosses its near plane.
    orbit.distance = clamp(orbit.distance * 2 ** (deltaY / 1000), 1.9, 8);
  });

  return { orbit, choices: () => Object.fromEntries(new FormData(form)) };
}
