/* The compiled kernels, called through ctypes. They keep no state and allocate nothing: Python owns every buffer. */
#include "vector.h"
#include "isa/usable.h"
#include "product.h"
#include "attention.h"
#include "transformer.h"
#include "signs.h"
#include "features.h"
#include "votes.h"
#include "chains.h"
#include "align.h"
#include "columns.h"
#include "forward.h"
#include "seeds.h"

long panel_size(void) { return PANEL; }
long byte_lanes(void) { return BYTE_LANES; }
long has_integer_products(void) { return INTEGER; }
