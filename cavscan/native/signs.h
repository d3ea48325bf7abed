/* The aligner's score: whole vectors against rows of which only one sign a feature is known.
 *
 * The signs are cut into PLANES numbers below 16. A vector is a table of 16 bytes for each, and its score is the sum of
 * the entries, modulo 256. One instruction looks up many of them. In a scan the vectors are a protein's residues and the
 * signs are the motifs' columns. In a search the vectors are the query's columns and the signs are the residues.
 */
#define FEATURES 256
#define SIGN_BYTES (FEATURES / 8)
#define PLANES (2 * SIGN_BYTES)
#define STRIP 128 /* places that are laid out together, plane by plane */

typedef uint8_t sixteen __attribute__((vector_size(16), aligned(1)));
typedef uint64_t signs256 __attribute__((vector_size(SIGN_BYTES), aligned(1)));

/* records.py describes these fields. */
typedef struct {
    uint8_t signs[SIGN_BYTES];
    uint64_t letters;
} Column;

typedef struct {
    int64_t start, end;
} Span;

typedef struct {
    uint8_t plane[PLANES][16];
} Tables;

typedef struct {
    uint8_t plane[PLANES][STRIP];
} Strip;

/* The place of a letter in AMINO_ACIDS, or 20. */
INLINE int amino_acid(uint8_t letter) {
    static const uint8_t places[27] = {1, 20, 19, 9, 5, 14, 2, 17, 8, 20, 11, 0, 16, 13, 20, 10, 12, 6, 4, 7, 20, 3, 18, 20, 15, 20, 20};
    return places[MIN((uint8_t)(letter - 'A'), 26)];
}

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
        memcpy((uint8_t *)table + 4 * d, &entries, sizeof entries);
    }
}

#define ZIP_FOUR(n) n, n + 16, n + 1, n + 17, n + 2, n + 18, n + 3, n + 19
#define ZIP(n) ZIP_FOUR(n), ZIP_FOUR(n + 4)
#ifdef __clang__
#define ZIPPED(a, b, n) __builtin_shufflevector(a, b, ZIP(n))
#else
#define ZIPPED(a, b, n) __builtin_shuffle(a, b, (sixteen){ZIP(n)})
#endif

/* rows[r]: byte `first` + r of the signs of 16 places. Four perfect shuffles transpose 16 rows of 16 bytes. */
INLINE void turn_signs(sixteen rows[16], const signs256 *signs, long first) {
    sixteen next[16];
    UNROLL FOR(r, 16) rows[r] = *(const sixteen *)((const uint8_t *)(signs + r) + first);
    UNROLL FOR(turn, 4) {
        UNROLL FOR(r, 8) next[2 * r] = ZIPPED(rows[r], rows[r + 8], 0), next[2 * r + 1] = ZIPPED(rows[r], rows[r + 8], 8);
        UNROLL FOR(r, 16) rows[r] = next[r];
    }
}

static void spread_signs(Strip *strip, const signs256 signs[STRIP]) {
    for (long place = 0; place < STRIP; place += 16) for (long byte = 0; byte < SIGN_BYTES; byte += 16) {
        sixteen rows[16];
        turn_signs(rows, signs + place, byte);
        UNROLL FOR(r, 16) {
            *(sixteen *)(strip->plane[2 * (byte + r)] + place) = rows[r] & 15;
            *(sixteen *)(strip->plane[2 * (byte + r) + 1] + place) = rows[r] >> 4;
        }
    }
}

/* The scores of two vectors, over so many planes from plane `from`, at `vectors` vectors of places from `first`. */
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
    UNROLL FOR(c, 2) UNROLL FOR(v, vectors) *(octets *)(scores + c * stride + v * BYTE_LANES) = sums[c][v];
}
