/* AVX2 with AVX-VNNI. */
#include "wide256.h"

INLINE void add_bytes(ints sums[2], ints low, ints high, const int32_t *word) {
    sums[0] = (ints)_mm256_dpbusd_avx_epi32((__m256i)sums[0], (__m256i)low, _mm256_set1_epi32(*word));
    sums[1] = (ints)_mm256_dpbusd_avx_epi32((__m256i)sums[1], (__m256i)high, _mm256_set1_epi32(*word));
}

INLINE void add_shorts(ints sums[2], ints low, ints high, const int32_t *word) {
    sums[0] = (ints)_mm256_dpwssd_avx_epi32((__m256i)sums[0], (__m256i)low, _mm256_set1_epi32(*word));
    sums[1] = (ints)_mm256_dpwssd_avx_epi32((__m256i)sums[1], (__m256i)high, _mm256_set1_epi32(*word));
}
