/* Any processor, in float32. vector.h says what a header of this folder defines. */
#define LANES 4
#define HELD 4
#define INTEGER 0
#define OFFSET 0
typedef VECTOR(float) floats;
typedef VECTOR(int32_t) ints;

INLINE floats larger(floats a, floats b) { return (floats)(((a > b) & (ints)a) | (~(a > b) & (ints)b)); }
INLINE ints larger_int(ints a, ints b) { return ((a > b) & a) | (~(a > b) & b); }
/* Adding 1.5 * 2^23 leaves the rounded integer in the low bits. */
INLINE ints nearest(floats x) { return (ints)(x + 12582912.0f) - 0x4b400000; }

#define BYTE_LANES 16
typedef uint8_t octets __attribute__((vector_size(BYTE_LANES), aligned(1)));

INLINE octets load_table(const uint8_t *table) { return *(const octets *)table; }
INLINE octets look_up(octets table, octets places) {
#ifdef __clang__
    octets found;
    FOR(lane, BYTE_LANES) found[lane] = table[places[lane] & 15];
    return found;
#else
    return __builtin_shuffle(table, places);
#endif
}
INLINE octets larger_octet(octets a, octets b) { return ((octets)(a > b) & a) | (~(octets)(a > b) & b); }
INLINE octets add_capped(octets a, octets b) { return (a + b) | (octets)(a + b < a); }
INLINE octets subtract_capped(octets a, octets b) { return (a - b) & (octets)(a > b); }
