/* Vector types and arithmetic.
 *
 * Every kernel puts residues in the lanes. A panel is two vectors of neighbouring residues, stored feature by
 * feature, so norms, softmax and scaling need no sum across lanes, and no residue's result depends on its lane.
 *
 * setup.py names one header of isa/ for each build, and no file outside isa/ asks which processor it runs on. The
 * header defines LANES, the types `floats` and `ints`, `larger`, `larger_int` and `nearest`, and:
 *   HELD     the rows of weights whose sums fit in the registers
 *   INTEGER  1 if products run on 8-bit and 16-bit integers, 0 if on float32. With 1 it also defines
 *            OFFSET     what is added to a panel's bytes: 128 where the instruction takes them as unsigned
 *            add_bytes, add_shorts   sums += the products of each lane's four bytes, or two shorts
 *            NARROW, widen           if add_bytes keeps two sums of 16 bits in a lane, each of two bytes
 *   BYTE_LANES  the unsigned bytes in the type `octets`, which is as wide as `ints`, with `larger_octet` and:
 *            load_table, look_up           each lane's entry in a table of 16
 *            add_capped, subtract_capped   which stop at 255 and at 0
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define FOR(i, n) for (long i = 0; i < (long)(n); i++)
#define UNROLL _Pragma("GCC unroll 32")
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ROUND_UP(n, unit) (((n) + (unit) - 1) / (unit) * (unit))
#define VECTOR(type) type __attribute__((vector_size(sizeof(type) * LANES), aligned(sizeof(type))))
#define QUOTED(path) #path
#define ISA_HEADER(name) QUOTED(isa/name.h)

#ifndef ISA
#define ISA portable
#endif
#include ISA_HEADER(ISA)
#define PANEL (2 * LANES)
typedef VECTOR(uint32_t) naturals;
typedef VECTOR(int16_t) halved;
typedef uint16_t shorts __attribute__((vector_size(BYTE_LANES), aligned(1)));
#ifndef NARROW
#define NARROW 0
INLINE ints widen(ints sums) { return sums; }
#endif

INLINE floats splat(float x) { return x - (floats){0}; }
INLINE ints splat_int(int32_t x) { return x - (ints){0}; }
INLINE floats to_floats(ints x) { return __builtin_convertvector(x, floats); }
INLINE floats absolute(floats x) { return (floats)((ints)x & 0x7fffffff); }

INLINE int32_t largest_lane(ints x) {
    int32_t best = x[0];
    FOR(lane, LANES) best = MAX(best, x[lane]);
    return best;
}

#if LANES == 16
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n), \
                        f(8, n), f(9, n), f(10, n), f(11, n), f(12, n), f(13, n), f(14, n), f(15, n)
#elif LANES == 8
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n)
#else
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n)
#endif
#define BEHIND(lane, n) ((lane) >= (n) ? (lane) - (n) : 0)
#define OF_FOUR(lane, n) ((lane) / 4 * 4 + (n))
#define LAST(lane, n) (LANES - 1)
#ifdef __clang__
#define SHUFFLE(x, f, n) __builtin_shufflevector(x, x, EACH_LANE(f, n))
#else
#define SHUFFLE(x, f, n) __builtin_shuffle(x, (ints){EACH_LANE(f, n)})
#endif

INLINE ints running_maximum(ints x) {
    x = larger_int(x, SHUFFLE(x, BEHIND, 1));
    x = larger_int(x, SHUFFLE(x, BEHIND, 2));
    if (LANES > 4) x = larger_int(x, SHUFFLE(x, BEHIND, 4));
    if (LANES > 8) x = larger_int(x, SHUFFLE(x, BEHIND, 8));
    return x;
}

/* 2^x for x below 127, to 3e-6. */
INLINE floats power_of_two(floats x) {
    x = larger(x, splat(-60));
    ints whole = nearest(x);
    floats f = x - to_floats(whole);
    floats p = 1 + f * (0.69314718f + f * (0.24022651f + f * (0.05550411f + f * (0.00961813f + f * 0.00133336f))));
    return (floats)((ints)p + whole * (1 << 23));
}

/* Panels of `count` rows of a table, which has `width` features: of these `rows`, or without any of its first. Lanes
 * past the last repeat the first. */
void pick_rows(float *panels, const float *table, long width, const int64_t *rows, long count) {
    for (long first = 0; first < count; first += PANEL) {
        const float *from[PANEL];
        FOR(i, PANEL) {
            const long n = first + i < count ? first + i : 0;
            from[i] = table + (rows ? rows[n] : n) * width;
        }
        FOR(d, width) UNROLL FOR(i, PANEL) *panels++ = from[i][d];
    }
}
