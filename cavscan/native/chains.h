/* Local alignment scores in bytes, of a query against many targets that lie end to end.
 *
 * No cell depends on another of its row, so that neighbouring places fill a vector. The price is that a gap takes one
 * row for each further place that it inserts.
 */
#define LEAD 4 /* empty rows before the first, and so the most rows that a place can stand for */

/* A row's cells in this strip, after the last of the strip before. */
typedef uint8_t ChainRow[BYTE_LANES + STRIP];
#define CELLS(row, i) (*(octets *)((row) + BYTE_LANES + (i)))

/* peaks[place]: the best chain that ends there, up to 255. One of its steps is four of the tables'. A chain goes down
 * `rise` rows for each place. `count` is even, and `work` holds 2 * (count + LEAD) rows. */
void chain_strips(const Tables *tables, long count, long planes, long rise, const Strip *strips, long strip_count,
                  long gap, long extend, ChainRow *work, uint8_t *peaks) {
    const octets zero = {0}, even = zero + EVEN / 4, opening = zero + (uint8_t)gap, going = zero + (uint8_t)extend;
    ChainRow *matched = work + LEAD, *gapped = matched + count + LEAD;
    memset(work, 0, sizeof(ChainRow) * 2 * (count + LEAD));
    FOR(s, strip_count) {
        uint8_t scores[2][STRIP];
        octets *peak = (octets *)(peaks + s * STRIP);
        memset(peak, 0, STRIP);
        FOR(j, count) {
            if (j % 2 == 0) score_strip(tables + j, planes, strips + s, STRIP, (uint8_t *)scores, STRIP);
            CELLS(matched[j], -BYTE_LANES) = CELLS(matched[j], STRIP - BYTE_LANES);
            CELLS(gapped[j], -BYTE_LANES) = CELLS(gapped[j], STRIP - BYTE_LANES);
            UNROLL for (long i = 0; i < STRIP; i += BYTE_LANES) {
                octets live = *(const octets *)(strips[s].live + i), score = *(octets *)(scores[j % 2] + i) >> 2;
                octets opened = larger_octet(CELLS(matched[j - 1], i - 1), CELLS(matched[j - 1], i - 2));
                octets kept = larger_octet(CELLS(gapped[j - 1], i), CELLS(gapped[j - 1], i - 2));
                octets in_gap = larger_octet(subtract_capped(opened, opening), subtract_capped(kept, going)) & live;
                octets before = larger_octet(CELLS(matched[j - rise], i - 1), in_gap);
                octets gained = add_capped(before, subtract_capped(score, even));
                octets sum = subtract_capped(gained, subtract_capped(even, score)) & live;
                CELLS(gapped[j], i) = in_gap, CELLS(matched[j], i) = sum;
                peak[i / BYTE_LANES] = larger_octet(peak[i / BYTE_LANES], sum);
            }
        }
    }
}
