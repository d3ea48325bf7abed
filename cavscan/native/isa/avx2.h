/* AVX2 with FMA. */
#include <immintrin.h>
#define LANES 8
#define HELD 4
#define INTEGER 0
typedef VECTOR(float) floats;
typedef VECTOR(int32_t) ints;

INLINE floats larger(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE ints larger_int(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE ints nearest(floats x) { return (ints)_mm256_cvtps_epi32(x); }
