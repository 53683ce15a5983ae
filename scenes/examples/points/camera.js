/** Turns an orbit into the matrices and pixel scales that both backends hand to their shaders. */

const FIELD_OF_VIEW = 0.62;
const NEAR = 0.1;
const FAR = 12;

// World units for an element of size 1.
const POINT_SIZE = 0.006;
const LINE_WIDTH = 0.002;
const SPLAT_SIZE = 1;

/** @typedef {ReturnType<typeof cameraFor>} Camera */

/**
 * Matrices are column-major. Depth runs from 0 to 1, which both backends accept.
 * @param {{yaw: number, pitch: number, distance: number}} orbit
 * @param {boolean} orthographic
 * @param {{width: number, height: number}} size In device pixels.
 */
export function cameraFor({ yaw, pitch, distance }, orthographic, { width, height }) {
  const [sinYaw, cosYaw] = [Math.sin(yaw), Math.cos(yaw)];
  const [sinPitch, cosPitch] = [Math.sin(pitch), Math.cos(pitch)];
  const view = [
    [cosYaw, sinYaw * sinPitch, -sinYaw * cosPitch, 0],
    [0, cosPitch, sinPitch, 0],
    [sinYaw, -cosYaw * sinPitch, cosYaw * cosPitch, 0],
    [0, 0.17, -distance, 1],
  ];

  const zoom = 1 / Math.tan(FIELD_OF_VIEW / 2) / (orthographic ? distance : 1);
  const depth = (orthographic ? 1 : FAR) / (NEAR - FAR);
  const projection = [
    [(zoom * height) / width, 0, 0, 0],
    [0, zoom, 0, 0],
    [0, 0, depth, orthographic ? 0 : -1],
    [0, 0, depth * NEAR, orthographic ? 1 : 0],
  ];

  const focal = (zoom * height) / 2;
  return {
    view: view.flat(),
    projection: projection.flat(),
    viewport: [width, height],
    pointSizeFactor: focal * POINT_SIZE,
    lineWidthScale: focal * LINE_WIDTH,
    splatFocal: focal * SPLAT_SIZE,
  };
}
