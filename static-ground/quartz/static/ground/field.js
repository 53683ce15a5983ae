/** The numbers that shape the nebula. Each reaches the shaders as the uniform of its name. */

/** Density for each unit of coverage above the cutoff. */
export const K = 5;
/** Coverage below this is empty sky. Lower gives more cloud, and less to cull. */
export const CUTOFF = -0.1;
/** Frequency of the coverage noise. */
export const F0 = 1;
/** How far the detail bends along the cloud's contours. */
export const CURL = 1.5;
/** Seconds of flow by which the detail is drawn out into streaks. */
export const STREAK = 70;
/** The part of the noise that the camera faces: it decides where the clouds lie. */
export const ORIGIN = [14.5, 22.2, 39.1];

/** The slab's near face. */
export const Z0 = 3.95;
/** The slab's far face. */
export const Z1 = 4.05;
/** Side of a square view, one unit from the camera. */
export const VIEW = 0.32;

/** The fastest flow, in units a second. */
export const FLOW_MAX = 0.025;
/** Seconds in a cycle of the warp. */
export const PERIOD = 32;
/** Frequency of the flow's noise. */
export const FLOW_FREQUENCY = 0.75;
/** The part of the noise that the flow comes from: it decides where each hue lies. */
export const FLOW_ORIGIN = [16.2, 8.3, 26.1];
/** Radius of the circle that the flow travels through its noise. */
export const ORBIT_RADIUS = 0.12;
/** Seconds to go round that circle. */
export const ORBIT_PERIOD = 240;

/** The brightness of opaque cloud, as a multiple of its nebula colour. */
export const GLOW = 0.9;
/** The most relative luminance that any pixel may have, so that text keeps its contrast. */
export const LUMINANCE_MAX = 0.035;
