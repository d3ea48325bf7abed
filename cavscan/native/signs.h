/* Scoring columns against residues of which only the letter and one sign a feature are known.
 *
 * A residue is cut into PLANES numbers below 16: two for its letter, and one for every four signs. A column is a table
 * of 16 bytes for each, and its score is the sum of the entries, modulo 256. One instruction looks up a vector of them.
 */
#define FEATURES 256
#define SIGN_BYTES (FEATURES / 8)
#define PLANES (2 + 2 * SIGN_BYTES)
#define STRIP 128 /* places that are laid out together, plane by plane */
#define EVEN 112  /* the byte that stands for a score of 0 */

typedef uint8_t sixteen __attribute__((vector_size(16), aligned(1)));
typedef uint64_t signs256 __attribute__((vector_size(SIGN_BYTES), aligned(1)));

/* native/search.py describes these fields. */
typedef struct {
    int64_t start, end;
} Span;

typedef struct {
    uint8_t plane[PLANES][16];
} Tables;

typedef struct {
    uint8_t plane[PLANES][STRIP], live[STRIP]; /* live is 255 at a residue, and 0 between spans */
} Strip;

/* Fill the planes of so many signs with the rounded sums of their values, each taken with its sign. */
INLINE void tabulate(Tables *table, const float *values, long count) {
    /* Byte b of a lane is the entry for 4 * lane + b, and a vector holds LANES / 4 planes. */
    ints lanes;
    FOR(lane, LANES) lanes[lane] = lane;
    const floats third = to_floats((lanes & 1) * 2 - 1), fourth = to_floats((lanes & 2) - 1);
    for (long d = 0; d < count; d += LANES) {
        floats x = *(const floats *)(values + d), first = (floats)SHUFFLE((ints)x, OF_FOUR, 0);
        floats second = (floats)SHUFFLE((ints)x, OF_FOUR, 1);
        floats rest = third * (floats)SHUFFLE((ints)x, OF_FOUR, 2) + fourth * (floats)SHUFFLE((ints)x, OF_FOUR, 3);
        naturals entries = {0};
        UNROLL FOR(b, 4) {
            ints entry = nearest(rest + (b & 1 ? first : -first) + (b & 2 ? second : -second));
            entries |= (naturals)(entry & 255) << 8 * b;
        }
        memcpy((uint8_t *)table + 16 * 2 + 4 * d, &entries, sizeof entries);
    }
}

#define ZIP_FOUR(n) n, n + 16, n + 1, n + 17, n + 2, n + 18, n + 3, n + 19
#define ZIP(n) ZIP_FOUR(n), ZIP_FOUR(n + 4)
#ifdef __clang__
#define ZIPPED(a, b, n) __builtin_shufflevector(a, b, ZIP(n))
#else
#define ZIPPED(a, b, n) __builtin_shuffle(a, b, (sixteen){ZIP(n)})
#endif

/* Turn the signs of a strip's places into its planes. Four perfect shuffles transpose 16 rows of 16 bytes. */
static void spread_signs(Strip *strip, const signs256 *signs) {
    for (long place = 0; place < STRIP; place += 16) for (long byte = 0; byte < SIGN_BYTES; byte += 16) {
        sixteen rows[16], next[16];
        UNROLL FOR(r, 16) rows[r] = *(const sixteen *)((const uint8_t *)(signs + place + r) + byte);
        UNROLL FOR(turn, 4) {
            UNROLL FOR(r, 8) next[2 * r] = ZIPPED(rows[r], rows[r + 8], 0);
            UNROLL FOR(r, 8) next[2 * r + 1] = ZIPPED(rows[r], rows[r + 8], 8);
            UNROLL FOR(r, 16) rows[r] = next[r];
        }
        UNROLL FOR(r, 16) {
            *(sixteen *)(strip->plane[2 + 2 * (byte + r)] + place) = rows[r] & 15;
            *(sixteen *)(strip->plane[3 + 2 * (byte + r)] + place) = rows[r] >> 4;
        }
    }
}

/* For each feature, whether most of 1 to 15 residues have it. The four bits of 256 counters lie in four vectors. */
INLINE void majority(signs256 *most, const uint8_t *signs, long pitch, long count) {
    signs256 bits[4];
    UNROLL FOR(b, 4) bits[b] = (signs256){0} - (uint64_t)((7 - count / 2) >> b & 1);
    FOR(i, count) {
        signs256 carry = *(const signs256 *)(signs + i * pitch);
        UNROLL FOR(b, 4) bits[b] ^= carry, carry &= ~bits[b];
    }
    *most = bits[3];
}

/* The letters from A to Z count from 0, and any other byte is 26. */
INLINE int letter_code(uint8_t letter) { return MIN((uint8_t)(letter - 'A'), 26); }

/* Lay spans of residues end to end, each followed by two dead places. A place stands for `width` residues, and the
 * next one starts `step` further. The signs of two residues start `pitch` bytes apart. */
void lay_strips(const uint8_t *signs, long pitch, const uint8_t *letters, const Span *spans, long count, long step,
                long width, Strip *strip) {
    signs256 waiting[STRIP];
    long place = 0;
    FOR(s, count) for (long i = spans[s].start, dead = 0; dead < 2 || (s == count - 1 && place); i += step) {
        int live = i < spans[s].end, letter = live ? letter_code(letters[i]) : 26;
        if (!live) dead++, waiting[place] = (signs256){0};
        else if (width == 1) waiting[place] = *(const signs256 *)(signs + i * pitch);
        else majority(waiting + place, signs + i * pitch, pitch, MIN(width, spans[s].end - i));
        strip->plane[0][place] = MIN(letter, 15), strip->plane[1][place] = MAX(letter - 14, 0);
        strip->live[place] = -live;
        if (++place == STRIP) spread_signs(strip++, waiting), place = 0;
    }
}

/* The scores of two columns, over so many planes from plane `from`, at `vectors` vectors of places from `first`. */
INLINE void score_places(const Tables *tables, long from, long planes, const Strip *strip, long first, long vectors,
                         uint8_t *scores, long stride) {
    octets sums[2][4] = {{{0}}};
    _Pragma("GCC unroll 2") for (long p = from; p < from + planes; p++) {
        octets one = load_table(tables[0].plane[p]), other = load_table(tables[1].plane[p]);
        UNROLL FOR(v, vectors) {
            octets values = *(const octets *)(strip->plane[p] + first + v * BYTE_LANES);
            sums[0][v] += look_up(one, values), sums[1][v] += look_up(other, values);
        }
    }
    UNROLL FOR(c, 2) UNROLL FOR(v, vectors) *(octets *)(scores + c * stride + first + v * BYTE_LANES) = sums[c][v];
}

/* The scores of two columns at the first `places` of a strip, or a few more. */
INLINE void score_strip(const Tables *tables, long planes, const Strip *strip, long places, uint8_t *scores,
                        long stride) {
    long i = 0;
    for (; BYTE_LANES < 64 && places - i > 2 * BYTE_LANES; i += 4 * BYTE_LANES)
        score_places(tables, 0, planes, strip, i, 4, scores, stride);
    if (i < places) score_places(tables, 0, planes, strip, i, 2, scores, stride);
}
