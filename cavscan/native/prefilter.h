/* What the prefilter needs beside chains.h: blocks of residues as tables, and stretches of plain letters. */

/* A table for the `width` residues from every `step`th, whose first `used` features are summed. With signs it scores
 * `gain` steps for a cosine of 1, less `bias`. */
void tabulate_blocks(const int8_t *features, long count, long step, long width, long used, float gain, long bias,
                     Tables *table) {
    for (long i = 0; i < count; i += step, table++) {
        int32_t sums[FEATURES] = {0}, square = 0;
        FOR(k, MIN(width, count - i)) FOR(d, FEATURES) sums[d] += features[(i + k) * FEATURES + d];
        FOR(d, used) square += sums[d] * sums[d];
        float values[FEATURES], factor = gain / sqrtf((float)used * MAX(square, 1));
        FOR(d, used) values[d] = sums[d] * factor;
        tabulate(table, values, used);
        memset(table->plane[0], EVEN - bias, 16), memset(table->plane[1], 0, 16);
    }
}

/* Each lane holds a motif, and BYTE_LANES motifs of like length are a group. A group is cut into tiles of columns whose
 * sums fit in the registers. A byte holds the levels of two amino acids. */
#define TILE 11
typedef struct {
    octets levels[TILE][10];
} LetterTile;

/* Group g has the tiles from firsts[g] to firsts[g + 1], which start as zeros. */
void lay_letters(const Column *columns, const Span *motifs, long count, const int64_t *firsts, LetterTile *tiles) {
    FOR(m, count) {
        uint8_t *lane = (uint8_t *)(tiles + firsts[m / BYTE_LANES]) + m % BYTE_LANES;
        for (long j = motifs[m].start; j < motifs[m].end; j++, lane += 10 * BYTE_LANES) {
            uint64_t letters = columns[j].letters;
            UNROLL FOR(pair, 10) lane[pair * BYTE_LANES] = letters >> 6 * pair;
        }
    }
}

/* best[sequence][group]: the best stretch without gaps of the sequence's letters in each motif's columns, in half bits
 * up to 255. Sums are signed and start from -128, so that adding keeps them from falling under nothing. The sequences lie
 * end to end from `bounds`. `work` holds a vector for each letter. */
void letter_stretches(const LetterTile *tiles, const int64_t *firsts, long groups, const uint8_t *letters,
                      const int64_t *bounds, long sequences, octets *work, octets *best) {
    const int8_t half_bits[16] = {-6, -4, -2, -1, 1, 3, 5, 7}; /* of the eight levels, rounded */
    const octets nothing = 128 - (octets){0}, by_level = load_table((const uint8_t *)half_bits);
    octets table[21][TILE] __attribute__((aligned(64)));
    FOR(j, TILE) table[20][j] = (octets){0} - 4;
    FOR(g, groups) {
        FOR(i, bounds[sequences]) work[i] = nothing;
        FOR(s, sequences) best[s * groups + g] = nothing;
        for (const LetterTile *tile = tiles + firsts[g]; tile < tiles + firsts[g + 1]; tile++) {
            FOR(j, TILE) UNROLL FOR(pair, 10) {
                octets both = tile->levels[j][pair];
                table[2 * pair][j] = look_up(by_level, both & 7);
                table[2 * pair + 1][j] = look_up(by_level, (octets)((shorts)both >> 3) & 7);
            }
            FOR(s, sequences) {
                octets sums[TILE], peaks[2] = {best[s * groups + g], nothing};
                UNROLL FOR(j, TILE) sums[j] = nothing;
                for (long i = bounds[s], end = bounds[s + 1]; i < end; i++) {
                    const octets *row = table[letters[i]], entering = work[i];
                    __builtin_prefetch((const char *)(tile + 1) + 64 * (i & (2 * BYTE_LANES - 1)));
                    work[i] = sums[TILE - 1];
                    UNROLL for (long j = TILE - 1; j >= 0; j--) {
                        sums[j] = add_signed(j ? sums[j - 1] : entering, row[j]);
                        peaks[j % 2] = larger_signed(peaks[j % 2], sums[j]);
                    }
                }
                best[s * groups + g] = larger_signed(peaks[0], peaks[1]);
            }
        }
        FOR(s, sequences) best[s * groups + g] -= nothing;
    }
}
