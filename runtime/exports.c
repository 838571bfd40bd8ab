/* Exports each inline call once, for dlsym and for languages that cannot read a C header. */
#define RGC_INLINE RGC_API
#include "rgc/rgc.h"
