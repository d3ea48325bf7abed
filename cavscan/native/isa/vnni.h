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

INLINE void add_bytes(ints sums[2], ints low, ints high, const int32_t *word) {
    sums[0] = (ints)_mm512_dpbusd_epi32((__m512i)sums[0], (__m512i)low, _mm512_set1_epi32(*word));
    sums[1] = (ints)_mm512_dpbusd_epi32((__m512i)sums[1], (__m512i)high, _mm512_set1_epi32(*word));
}

INLINE void add_shorts(ints sums[2], ints low, ints high, const int32_t *word) {
    sums[0] = (ints)_mm512_dpwssd_epi32((__m512i)sums[0], (__m512i)low, _mm512_set1_epi32(*word));
    sums[1] = (ints)_mm512_dpwssd_epi32((__m512i)sums[1], (__m512i)high, _mm512_set1_epi32(*word));
}

#define BYTE_LANES 64
typedef uint8_t octets __attribute__((vector_size(BYTE_LANES), aligned(1)));

INLINE octets load_table(const uint8_t *table) {
    return (octets)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)table));
}
INLINE octets look_up(octets table, octets places) { return (octets)_mm512_shuffle_epi8((__m512i)table, (__m512i)places); }
INLINE octets larger_octet(octets a, octets b) { return (octets)_mm512_max_epu8((__m512i)a, (__m512i)b); }
INLINE octets add_capped(octets a, octets b) { return (octets)_mm512_adds_epu8((__m512i)a, (__m512i)b); }
INLINE octets subtract_capped(octets a, octets b) { return (octets)_mm512_subs_epu8((__m512i)a, (__m512i)b); }
