/* AVX2 with FMA. */
#include "wide256.h"

/* AVX2 has no instruction that adds four products of bytes to 32 bits. It is twice as fast to keep two sums of 16 bits
 * in each lane, and to widen them now and then. product.h scales its operands so that these never overflow. */
#define NARROW 1
/* On AMD's processors a broadcast of floats is a mere load, where one of integers takes an arithmetic unit. */
#define ADD_PRODUCTS(multiply, add)                                                                                  \
    ints one = sums[0], other = sums[1], first, second;                                                              \
    __asm__("vbroadcastss %6,%3\n\t" multiply " %3,%4,%2\n\t" multiply " %3,%5,%3\n\t"                               \
            add " %2,%0,%0\n\t" add " %3,%1,%1"                                                                      \
            : "+x"(one), "+x"(other), "=&x"(first), "=&x"(second) : "x"(low), "x"(high), "m"(*word));                \
    sums[0] = one, sums[1] = other
INLINE void add_bytes(ints sums[2], ints low, ints high, const int32_t *word) { ADD_PRODUCTS("vpmaddubsw", "vpaddw"); }
INLINE void add_shorts(ints sums[2], ints low, ints high, const int32_t *word) { ADD_PRODUCTS("vpmaddwd", "vpaddd"); }
INLINE ints widen(ints sums) { return (ints)_mm256_madd_epi16((__m256i)sums, _mm256_set1_epi16(1)); }
