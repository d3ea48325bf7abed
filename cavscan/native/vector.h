/* Vector types and arithmetic.
 *
 * Every kernel puts residues in the lanes. A panel is two vectors of neighbouring residues, stored feature by
 * feature, so norms, softmax and scaling need no sum across lanes, and no residue's result depends on its lane.
 */
#include <math.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#if defined(__AVX512VNNI__)
#define INTEGER 1 /* products run on 8-bit and 16-bit integers; elsewhere on float32 */
#define LANES 16
#elif defined(__AVX2__)
#define INTEGER 0
#define LANES 8
#else
#define INTEGER 0
#define LANES 4
#endif
#define PANEL (2 * LANES)

#define INLINE static inline __attribute__((always_inline))
#define FOR(i, n) for (long i = 0; i < (long)(n); i++)
#define UNROLL _Pragma("GCC unroll 32")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ROUND_UP(n, unit) (((n) + (unit) - 1) / (unit) * (unit))

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4)));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4)));

INLINE floats splat(float x) { return x - (floats){0}; }
INLINE ints splat_int(int32_t x) { return x - (ints){0}; }
INLINE floats to_floats(ints x) { return __builtin_convertvector(x, floats); }
INLINE floats absolute(floats x) { return (floats)((ints)x & 0x7fffffff); }

#if LANES == 16
INLINE floats larger(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE ints larger_int(ints a, ints b) { return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE ints nearest(floats x) { return (ints)_mm512_cvtps_epi32(x); }
#elif LANES == 8
INLINE floats larger(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE ints larger_int(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE ints nearest(floats x) { return (ints)_mm256_cvtps_epi32(x); }
#else
INLINE floats larger(floats a, floats b) { return (floats)(((a > b) & (ints)a) | (~(a > b) & (ints)b)); }
INLINE ints larger_int(ints a, ints b) { return ((a > b) & a) | (~(a > b) & b); }
/* Adding 1.5 * 2^23 leaves the rounded integer in the low bits. */
INLINE ints nearest(floats x) { return (ints)(x + 12582912.0f) - 0x4b400000; }
#endif

INLINE int32_t largest_lane(ints x) {
    int32_t best = x[0];
    FOR(lane, LANES) best = MAX(best, x[lane]);
    return best;
}

/* 2^x for x below 127, to 1e-4 where products are integer and to 3e-6 elsewhere. */
INLINE floats power_of_two(floats x) {
#if INTEGER
    floats f = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    return _mm512_scalef_ps(0.9999252f + f * (0.6958335f + f * (0.2260672f + f * 0.0780245f)), x);
#else
    x = larger(x, splat(-60));
    ints whole = nearest(x);
    floats f = x - to_floats(whole);
    floats p = 1 + f * (0.69314718f + f * (0.24022651f + f * (0.05550411f + f * (0.00961813f + f * 0.00133336f))));
    return (floats)((ints)p + whole * (1 << 23));
#endif
}

/* Rows of `width` features for `count` residues become one panel, padded with zeros. */
static void to_panel(floats *panel, const float *rows, long count, long width) {
    if (count < PANEL) memset(panel, 0, sizeof(float) * width * PANEL);
    FOR(i, MIN(count, PANEL)) FOR(d, width)((float *)panel)[d * PANEL + i] = rows[i * width + d];
}

static void from_panel(float *rows, const floats *panel, long count, long width) {
    FOR(i, MIN(count, PANEL)) FOR(d, width) rows[i * width + d] = ((const float *)panel)[d * PANEL + i];
}
