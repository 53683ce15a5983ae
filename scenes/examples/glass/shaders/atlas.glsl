// The variant whose pane shows one region of an atlas, and reflects nothing.
#define REGION_ATLAS
