/* The filter's chains: local alignment scores in bytes, of rows of pooled vectors against spans of pooled signs.
 *
 * No cell depends on another of its row, so that neighbouring places fill a vector. The price is that a gap takes one
 * row for each further place that it inserts.
 */
#define LEAD 4   /* empty rows before the first, and so the most rows that a place can stand for */
#define EVEN 112 /* the byte that stands for a score of 0 */

/* A table for the `width` vectors from every `step`th, whose first `used` features are summed. With signs it scores
 * `gain` steps for a cosine of 1, less `bias`. */
void tabulate_blocks(const int8_t *vectors, long count, long step, long width, long used, float gain, long bias,
                     Tables *table) {
    for (long i = 0; i < count; i += step, table++) {
        int32_t sums[FEATURES] = {0};
        float values[FEATURES], square = 1;
        FOR(k, MIN(width, count - i)) FOR(d, FEATURES) sums[d] += vectors[(i + k) * FEATURES + d];
        floats squares = {0};
        for (long d = 0; d < used; d += LANES) squares += to_floats(*(ints *)(sums + d) * *(ints *)(sums + d));
        FOR(lane, LANES) square += squares[lane];
        float factor = gain / sqrtf(used * square);
        FOR(d, used) values[d] = sums[d] * factor;
        tabulate(table, values, used);
        *(sixteen *)table->plane[0] += (uint8_t)(EVEN - bias);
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

/* Lay spans of signs end to end, each followed by two dead places. A place stands for `width` rows of signs, which
 * start `pitch` bytes apart, and the next place starts `step` rows further. */
void lay_strips(const uint8_t *signs, long pitch, const Span *spans, long count, long step, long width, long features,
                Strip *strip) {
    signs256 waiting[STRIP];
    long place = 0;
    FOR(s, count) for (long i = spans[s].start, dead = 0; dead < 2 || (s == count - 1 && place); i += step) {
        int live = i < spans[s].end;
        if (s + 1 < count && live) __builtin_prefetch(signs + (spans[s + 1].start + i - spans[s].start) * pitch);
        if (!live) dead++, waiting[place] = (signs256){0};
        else if (width == 1) waiting[place] = *(const signs256 *)(signs + i * pitch);
        else if (width == 3 && i + 3 <= spans[s].end) {
            const uint8_t *at = signs + i * pitch;
            signs256 a = *(const signs256 *)at, b = *(const signs256 *)(at + pitch), c = *(const signs256 *)(at + 2 * pitch);
            waiting[place] = (a & b) | (c & (a | b));
        } else majority(waiting + place, signs + i * pitch, pitch, MIN(width, spans[s].end - i));
        strip->live[place] = -live;
        if (++place == STRIP) spread_signs(strip++, waiting, features), place = 0;
    }
}

/* A row's cells in this strip, after the last of the strip before. */
typedef uint8_t ChainRow[BYTE_LANES + STRIP];
#define CELLS(row, i) (*(octets *)((row) + BYTE_LANES + (i)))

/* peaks[place]: the best chain that ends there, up to 255, and rows[place]: its last row, shifted right to fit a byte.
 * One of a chain's steps is four of the tables'. It goes down `rise` rows for each place. Each strip meets only the rows
 * of its band, which starts and ends at an even one. `work` holds 2 * (count + LEAD) rows. */
void chain_strips(const Tables *tables, long count, long planes, long rise, long shift, const Strip *strips,
                  const Span *bands, long strip_count, long gap, long extend, ChainRow *work, uint8_t *peaks, uint8_t *rows) {
    const octets zero = {0}, even = zero + EVEN / 4, opening = zero + (uint8_t)gap, going = zero + (uint8_t)extend;
    const long most = MIN(4, STRIP / BYTE_LANES);
    ChainRow *matched = work + LEAD, *gapped = matched + count + LEAD;
    memset(work, 0, sizeof(ChainRow) * 2 * (count + LEAD));
    FOR(s, strip_count) {
        uint8_t scores[2][STRIP];
        octets *peak = (octets *)(peaks + s * STRIP), *row = (octets *)(rows + s * STRIP);
        memset(peak, 0, STRIP), memset(row, 0, STRIP);
        if (s) for (long j = bands[s - 1].start; j < bands[s - 1].end; j++) if (j < bands[s].start || j >= bands[s].end)
            memset(matched[j], 0, sizeof(ChainRow)), memset(gapped[j], 0, sizeof(ChainRow));
        for (long j = bands[s].start; j < bands[s].end; j++) {
            if (j % 2 == 0) for (long i = 0; i < STRIP; i += most * BYTE_LANES)
                score_places(tables + j, 0, planes, strips + s, i, most, (uint8_t *)scores, STRIP);
            __builtin_prefetch((const char *)(strips + s + 1) + ((j - bands[s].start) & (2 * planes - 1)) * 64);
            CELLS(matched[j], -BYTE_LANES) = CELLS(matched[j], STRIP - BYTE_LANES);
            CELLS(gapped[j], -BYTE_LANES) = CELLS(gapped[j], STRIP - BYTE_LANES);
            UNROLL for (long i = 0, v = 0; i < STRIP; i += BYTE_LANES, v++) {
                octets live = *(const octets *)(strips[s].live + i), score = *(octets *)(scores[j % 2] + i) >> 2;
                octets opened = larger_octet(CELLS(matched[j - 1], i - 1), CELLS(matched[j - 1], i - 2));
                octets kept = larger_octet(CELLS(gapped[j - 1], i), CELLS(gapped[j - 1], i - 2));
                octets in_gap = larger_octet(subtract_capped(opened, opening), subtract_capped(kept, going)) & live;
                octets before = larger_octet(CELLS(matched[j - rise], i - 1), in_gap);
                octets gained = add_capped(before, subtract_capped(score, even));
                octets sum = subtract_capped(gained, subtract_capped(even, score)) & live;
                octets higher = larger_octet(peak[v], sum);
                CELLS(gapped[j], i) = in_gap, CELLS(matched[j], i) = sum;
                row[v] = larger_octet(row[v], ~(octets)(higher == peak[v]) & (zero + (uint8_t)(j >> shift)));
                peak[v] = higher;
            }
        }
    }
}
