/* Stands in for the compiler's header: SIMDe's portable code under Intel's names. */
#define SIMDE_NO_NATIVE
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

/* What Debian 12's SIMDe lacks. AVX-VNNI encodes the same two operations anew. */
#undef _mm256_dpbusd_avx_epi32
#undef _mm256_dpwssd_avx_epi32
#undef _mm512_reduce_ps
#undef _mm512_cvtps_epi32
#undef _mm512_cvtepu8_epi32
#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm256_dpwssd_avx_epi32 simde_mm256_dpwssd_epi32
#define BY_LANE(type, value) ({ type found; for (int lane = 0; lane < 16; lane++) found[lane] = value; found; })
#define _mm512_reduce_ps(x, to_minus_infinity) BY_LANE(floats, x[lane] - __builtin_floorf(x[lane]))
#define _mm512_cvtps_epi32(x) BY_LANE(ints, __builtin_rintf(x[lane]))
#define _mm512_cvtepu8_epi32(x) ({ simde__m128i given = x; BY_LANE(ints, ((uint8_t *)&given)[lane]); })
