/* The filter's score: in how many of a vector's strongest features a row of signs agrees with it.
 *
 * The 31 strongest of 256 features tell as much as any 128 do. One vector of bits holds one feature of LANE_BITS places,
 * so that the votes of all those places are counted at once, with the logic of an adder.
 */
#define LANE_BITS (8 * BYTE_LANES) /* place n is bit n / BYTE_LANES of byte n % BYTE_LANES */
#define AGAINST 15                 /* the features that vote by being negative; one more vote by being positive */
#define VOTES (2 * AGAINST + 1)
#define MANY 4 /* ballots of a vector that has no strongest features */

typedef uint64_t bits __attribute__((vector_size(BYTE_LANES), aligned(1)));

/* The bits of a Column. Where places have no letters of their own, only those from NO_LETTER on are set, to 0. */
typedef struct {
    bits feature[FEATURES], letters[64];
} Sliced;
#define NO_LETTER 60

/* Where its features lie in a Sliced, in bytes, with the negative ones first, and then the level of its letter. */
typedef struct {
    uint16_t at[VOTES + 1];
} Ballot;

/* List the `count` features with the highest keys, which all differ. */
INLINE void strongest(uint16_t *at, const int32_t *keys, int32_t count, int32_t bound) {
    int32_t low = -bound, high = bound, least, over;
    do {
        least = low + (high - low) / 2, over = 0;
        FOR(d, FEATURES) over += keys[d] >= least;
        if (over > count) low = least;
        else high = least;
    } while (over != count);
    uint8_t flags[FEATURES] __attribute__((aligned(8)));
    FOR(d, FEATURES) flags[d] = keys[d] >= least;
    FOR(part, FEATURES / 64) {
        uint64_t set = 0; /* the product gathers one bit of each byte */
        UNROLL FOR(word, 8) set |= ((uint64_t *)flags)[8 * part + word] * 0x0102040810204080 >> 56 << 8 * word;
        for (; set; set &= set - 1) *at++ = (64 * part + __builtin_ctzll(set)) * BYTE_LANES;
    }
}

/* `many` ballots, or 1, for the sum of the `width` vectors from every `step`th. They start as zeros, and those of an empty
 * sum stay so: one feature then votes on both sides, and no place does better than by chance. */
void fill_ballots(const int8_t *vectors, long count, long step, long width, long many, Ballot *ballots) {
    for (long i = 0; i < count; i += step, ballots += many) {
        int32_t keys[FEATURES] = {0}, largest = 0;
        uint16_t chosen[MANY * (AGAINST + 1)];
        FOR(k, MIN(width, count - i)) FOR(d, FEATURES) keys[d] += vectors[(i + k) * FEATURES + d];
        FOR(d, FEATURES) largest = MAX(largest, __builtin_abs(keys[d]));
        for (int32_t d = 0; d < FEATURES; d++) keys[d] = keys[d] * FEATURES + d;
        if (largest) UNROLL FOR(side, 2) {
            FOR(d, FEATURES) keys[d] = -keys[d];
            strongest(chosen, keys, many * (AGAINST + side), (largest + 1) * FEATURES);
            FOR(n, many) memcpy(ballots[n].at + side * AGAINST, chosen + n * (AGAINST + side), (AGAINST + side) * sizeof *chosen);
        }
    }
}

/* Transpose the eight bytes that lie in one position of eight vectors, as 8 by 8 bits. */
INLINE void turn_bytes(bits rows[8]) {
    const uint64_t masks[] = {0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f};
    UNROLL FOR(stage, 3) UNROLL FOR(a, 8) if (!(a >> stage & 1)) {
        const long width = 1 << stage;
        bits moved = (rows[a] >> width ^ rows[a + width]) & masks[stage];
        rows[a] ^= moved << width, rows[a + width] ^= moved;
    }
}

/* The bits of the first `size` bytes of so many places, which are a multiple of 16. */
INLINE void slice(bits *sliced, const signs256 *signs, long places, long size) {
    uint8_t(*bytes)[LANE_BITS] = (void *)sliced; /* [byte of the signs][place] */
    for (long place = 0; place < places; place += 16) for (long byte = 0; byte < size; byte += 16) {
        sixteen rows[16];
        turn_signs(rows, signs + place, byte);
        UNROLL FOR(r, MIN(size, 16)) *(sixteen *)(bytes[byte + r] + place) = rows[r];
    }
    FOR(byte, size) turn_bytes(sliced + 8 * byte);
}

/* sum[0] to sum[digits] = a + b + carry, where a and b have so many binary digits. */
INLINE void add_digits(bits *sum, const bits *a, const bits *b, bits carry, long digits) {
    UNROLL FOR(k, digits) {
        bits odd = a[k] ^ b[k];
        sum[k] = odd ^ carry, carry = (a[k] & b[k]) | (odd & carry);
    }
    sum[digits] = carry;
}

/* How many of 1, 3, 7 or 15 features are positive, in 1 to 4 digits. */
#define FEATURE(k) (*(const bits *)((const char *)sliced + at[k]))
INLINE void count_1(bits *sum, const Sliced *sliced, const uint16_t *at) { *sum = FEATURE(0); }
#define COUNTER(votes, half, digits)                                                                                 \
    INLINE void count_##votes(bits *sum, const Sliced *sliced, const uint16_t *at) {                                 \
        bits a[digits], b[digits];                                                                                   \
        count_##half(a, sliced, at), count_##half(b, sliced, at + half);                                             \
        add_digits(sum, a, b, FEATURE(2 * half), digits);                                                            \
    }
COUNTER(3, 1, 1)
COUNTER(7, 3, 2)
COUNTER(15, 7, 3)

/* The votes of every place, a byte each. The level of the letter counts as so many more. */
INLINE void count_votes(bits votes[8], const Sliced *sliced, const Ballot *ballot) {
    const uint16_t *at = ballot->at;
    bits negative[4], positive[4], features[5], level[5] = {0};
    count_15(negative, sliced, at), count_15(positive, sliced, at + AGAINST);
    UNROLL FOR(k, 4) negative[k] = ~negative[k], votes[4 + k] = (bits){0};
    add_digits(features, negative, positive, FEATURE(2 * AGAINST), 4);
    UNROLL FOR(k, 3) level[k] = (&FEATURE(VOTES))[k];
    add_digits(votes, features, level, (bits){0}, 5);
    turn_bytes(votes);
}

/* Those of MANY ballots, on the scale of one: halving their sum leaves the same spread by chance. */
INLINE void count_many(bits votes[8], const Sliced *sliced, const Ballot *ballots) {
    octets sums[8] = {{0}};
    _Pragma("GCC unroll 1") FOR(n, MANY) {
        count_votes(votes, sliced, ballots + n);
        UNROLL FOR(v, 8) sums[v] += (octets)votes[v];
    }
    UNROLL FOR(v, 8) votes[v] = (bits)(subtract_capped(sums[v], (octets){0} + 2 * AGAINST) >> 1);
}
