/* AVX-512 with VNNI. */
#include <immintrin.h>
#define LANES 16
#define HELD 8
#define INTEGER 1
#define OFFSET 128
typedef VECTOR(float) floats;
typedef VECTOR(int32_t) ints;

INLINE floats larger(floats a, floats b) { return _mm512_max_ps(a, b); }
INLINE ints larger_int(ints a, ints b) { return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b); }
INLINE ints nearest(floats x) { return (ints)_mm512_cvtps_epi32(x); }

/* With the intrinsics, GCC copies each sum to and fro. */
#define ADD_PRODUCTS(name)                                                                                           \
    __asm__(name " %4,%2,%0\n\t" name " %4,%3,%1"                                                                    \
            : "+&v"(sums[0]), "+&v"(sums[1]) : "v"(low), "v"(high), "v"(*word - (ints){0}))
INLINE void add_bytes(ints sums[2], ints low, ints high, const int32_t *word) { ADD_PRODUCTS("vpdpbusd"); }
INLINE void add_shorts(ints sums[2], ints low, ints high, const int32_t *word) { ADD_PRODUCTS("vpdpwssd"); }

INLINE void expand_signs(int32_t *words, const uint64_t signs[4]) {
    FOR(k, 4)
    _mm512_storeu_si512(words + 16 * k, _mm512_mask_blend_epi8(signs[k], _mm512_set1_epi8(-1), _mm512_set1_epi8(1)));
}

/* 2^x to 1e-4, which is finer than the integers that it feeds. */
#define OWN_POWER_OF_TWO
INLINE floats power_of_two(floats x) {
    floats f = _mm512_reduce_ps(x, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
    return _mm512_scalef_ps(0.9999252f + f * (0.6958335f + f * (0.2260672f + f * 0.0780245f)), x);
}

INLINE ints widen_bytes(const uint8_t *bytes) { return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)bytes)); }

#define BYTE_LANES 64
typedef uint8_t octets __attribute__((vector_size(BYTE_LANES), aligned(1)));

INLINE octets load_table(const uint8_t *table) {
    return (octets)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table));
}
INLINE octets look_up(octets table, octets places) { return (octets)_mm512_shuffle_epi8((__m512i)table, (__m512i)places); }
INLINE octets larger_octet(octets a, octets b) { return (octets)_mm512_max_epu8((__m512i)a, (__m512i)b); }
INLINE octets add_capped(octets a, octets b) { return (octets)_mm512_adds_epu8((__m512i)a, (__m512i)b); }
INLINE octets subtract_capped(octets a, octets b) { return (octets)_mm512_subs_epu8((__m512i)a, (__m512i)b); }
INLINE octets add_signed(octets a, octets b) { return (octets)_mm512_adds_epi8((__m512i)a, (__m512i)b); }
INLINE octets larger_signed(octets a, octets b) { return (octets)_mm512_max_epi8((__m512i)a, (__m512i)b); }
