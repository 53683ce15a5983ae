//! Serves one build of a site to ground-gate's browser and takes in captured buffers.
