/* Vectors of 256 bits, which AVX2 and AVX-VNNI share. */
#include <immintrin.h>
#define LANES 8
#define HELD 4
#define INTEGER 1
#define OFFSET 128
typedef VECTOR(float) floats;
typedef VECTOR(int32_t) ints;

INLINE floats larger(floats a, floats b) { return _mm256_max_ps(a, b); }
INLINE ints larger_int(ints a, ints b) { return (ints)_mm256_max_epi32((__m256i)a, (__m256i)b); }
INLINE ints nearest(floats x) { return (ints)_mm256_cvtps_epi32(x); }

#define BYTE_LANES 32
typedef uint8_t octets __attribute__((vector_size(BYTE_LANES), aligned(1)));

INLINE octets load_table(const uint8_t *table) {
    return (octets)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
}
INLINE octets look_up(octets table, octets places) { return (octets)_mm256_shuffle_epi8((__m256i)table, (__m256i)places); }
INLINE octets larger_octet(octets a, octets b) { return (octets)_mm256_max_epu8((__m256i)a, (__m256i)b); }
INLINE octets add_capped(octets a, octets b) { return (octets)_mm256_adds_epu8((__m256i)a, (__m256i)b); }
INLINE octets subtract_capped(octets a, octets b) { return (octets)_mm256_subs_epu8((__m256i)a, (__m256i)b); }
