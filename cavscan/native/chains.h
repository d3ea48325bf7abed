/* The filter's chains: local alignment scores in bytes, of rows of pooled vectors against spans of pooled signs.
 *
 * Each lane of a strip walks along one span, a place at a time, and then takes up the next span that waits. Near a known
 * diagonal, a span waits until the walk has come to where it starts among the vectors. All lanes then need the same few rows.
 */
#define LEAD 6   /* empty rows on each side of a band; a chain rises by at most 4 for a place */
#define EVEN 112 /* the byte that stands for a score of 0 */
#define HELD_DIAGONALS 4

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

/* native/chains.py describes these fields. */
typedef struct {
    int32_t owner, diagonal, chain;
} Candidate;

typedef struct {
    const uint8_t *signs;
    const Span *spans;
    const Candidate *given;
    long pitch, count, step, rise, width, features, longest, band, apart;
} Walk;

/* A lane reads the signs from `row` to `last`, of an owner that has those from `first` to `end`. */
typedef struct {
    int64_t first, row, last, end;
    int32_t owner, held;
    Candidate found[HELD_DIAGONALS];
} Lane;

/* The best chains of one row that end in a match, and in a gap. */
typedef struct {
    uint8_t matched[STRIP], gapped[STRIP];
} Cells;
#define AT(bytes) (*(octets *)((bytes) + i))

/* Put the lane at the start of a candidate. Returns the time at which it starts, or -1 if it meets no row. */
INLINE long enter(Lane *lane, const Walk *w, const Candidate *own, long rows) {
    const Span span = w->spans[own->owner];
    const long reach = w->band / w->rise / 2, shift = floorf((float)own->diagonal / w->step + 0.5f);
    const long first = MAX(0, -reach - shift), last = w->band ? rows / w->rise + 1 + reach - shift : first + w->longest;
    lane->first = span.start, lane->end = span.end, lane->owner = own->owner, lane->held = 0;
    lane->row = span.start + first * w->step, lane->last = MIN(span.end, span.start + last * w->step);
    return lane->row >= lane->last ? -1 : w->band ? first + shift + reach : 0;
}

/* The signs of each lane's next place. */
static void lay_strip(Strip *strip, const Walk *w, const Lane *lanes, long used) {
    signs256 signs[STRIP];
    FOR(n, used) {
        const uint8_t *at = w->signs + lanes[n].row * w->pitch;
        if (lanes[n].row >= lanes[n].last) signs[n] = (signs256){0};
        else if (w->width == 1) signs[n] = *(const signs256 *)at;
        else if (w->width == 3 && lanes[n].row + 3 <= lanes[n].end) {
            signs256 a = *(const signs256 *)at, b = *(const signs256 *)(at + w->pitch), c = *(const signs256 *)(at + 2 * w->pitch);
            signs[n] = (a & b) | (c & (a | b));
        } else majority(signs + n, at, w->pitch, MIN(w->width, lanes[n].end - lanes[n].row));
        at += w->step * w->pitch;
        __builtin_prefetch(at), __builtin_prefetch(at + (w->width - 1) * w->pitch + SIGN_BYTES - 1);
    }
    spread_signs(strip, signs, used, w->features);
}

/* Take chains one place further, in `vectors` vectors of lanes from `first`. `carried` is 255 in a lane that goes on.
 * peaks[lane]: the best chain that ends here, and ends[lane]: its row, counted from `low` and shifted right. */
INLINE void chain_lanes(const Tables *tables, long planes, long rise, const Strip *strip, long first, long vectors,
                        long low, long high, long shift, const octets costs[2], const uint8_t *carried,
                        const Cells *before, Cells *now, uint8_t *peaks, uint8_t *ends) {
    const octets zero = {0}, even = zero + EVEN / 4;
    uint8_t scores[2][STRIP];
    for (long j = low; j < high; j++) {
        if (j % 2 == 0) score_places(tables + j, 0, planes, strip, first, vectors, (uint8_t *)scores, STRIP);
        const octets row = zero + (uint8_t)((j - low) >> shift);
        UNROLL FOR(v, vectors) {
            const long i = first + v * BYTE_LANES;
            octets opened = subtract_capped(larger_octet(AT(before[j - 1].matched), AT(before[j - rise - 1].matched)), costs[0]);
            opened = larger_octet(opened, AT(before[j - 1].gapped)) & AT(carried);
            octets gapped = subtract_capped(larger_octet(opened, AT(now[j - 1].gapped)), costs[1]);
            octets best = larger_octet(AT(before[j - rise].matched) & AT(carried), gapped), score = AT(scores[j % 2]) >> 2;
            octets sum = subtract_capped(add_capped(best, subtract_capped(score, even)), subtract_capped(even, score));
            octets higher = larger_octet(AT(peaks), sum);
            AT(now[j].gapped) = gapped, AT(now[j].matched) = sum;
            AT(ends) = larger_octet(AT(ends), ~(octets)(higher == AT(peaks)) & row), AT(peaks) = higher;
        }
    }
}

/* Of the diagonals that lie close together, the lane keeps the one with the best chain. */
INLINE Candidate *note(Lane *lane, Candidate new, long apart, Candidate *passed) {
    FOR(n, lane->held) if (__builtin_labs(lane->found[n].diagonal - new.diagonal) <= apart) {
        if (new.chain > lane->found[n].chain) lane->found[n] = new;
        return passed;
    }
    if (lane->held == HELD_DIAGONALS) {
        *passed++ = lane->found[0];
        memmove(lane->found, lane->found + 1, --lane->held * sizeof new);
    }
    lane->found[lane->held++] = new;
    return passed;
}

/* Chain the candidates with `rows` tables, and return how many diagonals reach needed[owner]. They go to `passed`, and
 * best[owner] is raised to the best chain. One of a chain's steps is four of the tables'.
 * Without a band the strips are those of `laid`, which a call without tables fills. native/chains.py sizes `work`. */
long walk_chains(const Walk *w, Strip *laid, const Tables *tables, long rows, long gap, long extend, const uint8_t *needed,
                 uint8_t *best, Candidate *passed, uint8_t *work) {
    const long times = w->band ? (rows + w->band) / w->rise + 2 : 1, chunk = MIN(STRIP / 2, 4 * BYTE_LANES);
    const long shift = 63 - __builtin_clzl((w->band ? 2 * w->band + 2 : rows) >> 7 | 1), size = rows + 2 * LEAD;
    const octets costs[2] = {(octets){0} + (uint8_t)MAX(gap - extend, 0), (octets){0} + (uint8_t)extend};
    const Candidate *const none = passed;
    Strip *strip = (Strip *)work;
    Cells *now = (Cells *)(strip + 1) + LEAD, *before = now + size;
    int32_t *heads = (int32_t *)(before + size), *next = heads + times; /* lists of those that wait for each time */
    Lane lanes[STRIP] = {0};
    uint8_t carried[STRIP] = {0}, wanted[STRIP] = {0}, peaks[STRIP] = {0}, earlier[STRIP], highest[STRIP] = {0}, ends[STRIP];
    long waiting = 0, used = 0;
    memset(now - LEAD, 0, 2 * size * sizeof *now), memset(heads, 255, times * sizeof *heads);
    for (long n = w->count - 1, time; n >= 0; n--) if ((time = enter(lanes, w, w->given + n, rows)) >= 0)
        next[n] = heads[time], heads[time] = n, waiting++;
    lanes[0].last = 0;
    for (long time = 0; waiting || used; time = used || time + 1 < times ? time + 1 : 0) {
        const long slot = w->band ? time : 0;
        for (long n = 0; slot < times && heads[slot] >= 0 && n < STRIP; n++) if (!carried[n]) {
            enter(lanes + n, w, w->given + heads[slot], rows);
            heads[slot] = next[heads[slot]], waiting--, used = MAX(used, n + 1);
            wanted[n] = tables ? needed[lanes[n].owner] : 0, peaks[n] = highest[n] = 0;
        }
        if (!used) continue;
        const long wide = ROUND_UP(used, chunk), middle = (time - w->band / w->rise / 2) * w->rise;
        const long low = w->band ? MAX(0, middle - w->band) / 2 * 2 : 0;
        const long high = w->band ? MIN(rows, MAX(0, middle + w->band + 2) / 2 * 2) : rows;
        if (!w->band) strip = laid++;
        if (w->band || !tables) lay_strip(strip, w, lanes, wide);
        if (tables && low < high) {
            Cells *spare = before;
            before = now, now = spare;
            memcpy(earlier, peaks, STRIP), memset(peaks, 0, STRIP), memset(ends, 0, STRIP);
            if (w->band) memset(now + low - LEAD, 0, LEAD * sizeof *now), memset(now + high, 0, LEAD * sizeof *now);
#define CHAIN(first, lanes) chain_lanes(tables, w->features / 4, w->rise, strip, first, (lanes) / BYTE_LANES, low, high, shift, costs, carried, before, now, peaks, ends)
            if (wide == STRIP && STRIP <= 4 * BYTE_LANES) CHAIN(0, STRIP);
            else for (long first = 0; first < wide; first += chunk) CHAIN(first, chunk);
            uint8_t rising[STRIP];
            FOR(n, STRIP) highest[n] = MAX(highest[n], peaks[n]), rising[n] = peaks[n] >= MAX(wanted[n], earlier[n]);
            FOR(word, wide / 8) for (uint64_t bits = ((uint64_t *)rising)[word]; bits; bits &= bits - 1) {
                const long n = 8 * word + __builtin_ctzll(bits) / 8, vector = (low + (ends[n] << shift)) * (w->step / w->rise);
                const Candidate new = {lanes[n].owner, vector - (lanes[n].row - lanes[n].first), peaks[n]};
                if (lanes[n].row < lanes[n].last) passed = note(lanes + n, new, w->apart, passed);
            }
        }
        FOR(n, used) {
            Lane *lane = lanes + n;
            if (lane->row >= lane->last || (carried[n] = -((lane->row += w->step) < lane->last)) || !tables) continue;
            best[lane->owner] = MAX(best[lane->owner], highest[n]), wanted[n] = 255;
            FOR(k, lane->held) *passed++ = lane->found[k];
        }
        while (used && !carried[used - 1]) used--;
    }
    return passed - none;
}
