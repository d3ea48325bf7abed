/* Stands in for the compiler's header: SIMDe's portable code under Arm's names. */
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/arm/neon.h>

/* What Debian 12's SIMDe lacks. */
#undef vcvtnq_s32_f32
#define vcvtnq_s32_f32(x) simde_vcvtq_s32_f32(simde_vrndnq_f32(x))
