/** The numbers that shape the nebula. Each reaches the shaders as the uniform of its name. */

/** Density for each unit of coverage above the cutoff. */
export const K = 2.5;
/** Coverage below this is empty sky. Lower gives more cloud, and less to cull. */
export const CUTOFF = 0.05;
/** Frequency of the coverage noise. */
export const F0 = 1;
/** How far the detail bends along the cloud's contours. */
export const CURL = 2;
/** Seconds of flow by which the detail is drawn out into streaks. */
export const STREAK = 20;
/** The part of the noise that the camera faces: it decides where the clouds lie. */
export const ORIGIN = [3.1, 7.4, 1.9];

/** The slab's near face. */
export const Z0 = 3.9;
/** The slab's far face. */
export const Z1 = 4.1;
/** Side of a square view, one unit from the camera. */
export const VIEW = 0.4;

/** The fastest flow, in units a second. */
export const FLOW_MAX = 0.03;
/** Seconds in a cycle of the warp. */
export const PERIOD = 40;
/** Frequency of the flow's noise. */
export const FLOW_FREQUENCY = 0.5;
/** The part of the noise that the flow comes from: it decides where each hue lies. */
export const FLOW_ORIGIN = [5.2, 1.3, 8.6];
/** Radius of the circle that the flow travels through its noise. */
export const ORBIT_RADIUS = 0.2;
/** Seconds to go round that circle. */
export const ORBIT_PERIOD = 240;

/** The share of a nebula colour that opaque cloud gives off. */
export const GLOW = 0.3;
/** The most relative luminance that any pixel may have, so that text keeps its contrast. */
export const LUMINANCE_MAX = 0.035;
