/* Which builds this processor runs, a bit each in the order of native.BUILDS. The others may not even start. */
enum { PORTABLE = 1, AVX2 = 2, AVXVNNI = 4, VNNI = 8, NEON = 16 };

#if defined(__x86_64__)
#include <cpuid.h>
#define HAS __builtin_cpu_supports
long usable_builds(void) {
    if (!HAS("avx2") || !HAS("fma")) return PORTABLE;
    unsigned last = 0, extended = 0, unused; /* most compilers in use have no name for AVX-VNNI here */
    __get_cpuid_count(7, 0, &last, &unused, &unused, &unused);
    if (last >= 1) __get_cpuid_count(7, 1, &extended, &unused, &unused, &unused);
    int wide = HAS("avx512vnni") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl");
    return PORTABLE | AVX2 | (extended >> 4 & 1 ? AVXVNNI : 0) | (wide ? VNNI : 0);
}
#elif defined(__aarch64__) && defined(__APPLE__)
long usable_builds(void) { return PORTABLE | NEON; } /* every Mac with an Arm processor has sdot */
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
long usable_builds(void) { return PORTABLE | (getauxval(AT_HWCAP) >> 20 & 1 ? NEON : 0); } /* HWCAP_ASIMDDP */
#else
long usable_builds(void) { return PORTABLE; }
#endif
