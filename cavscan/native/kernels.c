/* The compiled kernels, called through ctypes. They keep no state and allocate nothing: Python owns every buffer. */
#include "vector.h"
#include "product.h"
#include "attention.h"
#include "transformer.h"
#include "align.h"
#include "prefilter.h"

int panel_size(void) { return PANEL; }

/* 2 with AVX-512 VNNI, 1 with AVX2, else 0. Ask the portable build: the others may not even start. */
int processor_level(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return 2;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
    return 0;
#endif
}
