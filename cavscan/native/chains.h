/* The filter's chains: local alignment scores in bytes, of rows of pooled vectors against spans of pooled signs.
 *
 * Each lane walks along one span, a place at a time, and then takes up the next span that waits. Near a known diagonal,
 * a span waits until the walk has come to where it starts among the vectors. All lanes then need the same few rows.
 */
#define LEAD 4 /* empty rows on each side of a band, and the most by which a chain rises for a place */
#define HELD_DIAGONALS 4

/* For each feature, whether most of 1 to 15 residues have it. The four digits of 256 counters lie in four vectors. */
INLINE void majority(signs256 *most, const uint8_t *signs, long pitch, long count) {
    signs256 digits[4];
    UNROLL FOR(b, 4) digits[b] = (signs256){0} - (uint64_t)((7 - count / 2) >> b & 1);
    FOR(i, count) {
        signs256 carry = *(const signs256 *)(signs + i * pitch);
        UNROLL FOR(b, 4) digits[b] ^= carry, carry &= ~digits[b];
    }
    *most = digits[3];
}

/* native/chains.py describes these fields. */
typedef struct {
    int32_t owner, diagonal, chain;
} Candidate;

typedef struct {
    const uint8_t *signs;
    const Span *spans;
    const Candidate *given;
    long pitch, count, step, rise, width, longest, band, apart;
} Walk;

/* A lane reads the signs before `last`, of an owner that has those from `first` to `end`. */
typedef struct {
    int64_t first, last, end;
    int32_t owner, held;
    Candidate found[HELD_DIAGONALS];
} Lane;

typedef uint8_t Bytes[LANE_BITS] __attribute__((aligned(BYTE_LANES))); /* one for each lane */
#define AT(bytes) (((octets *)(bytes))[v])

/* Each n below `used` at which flags[n] is 1. */
#define EACH_FLAGGED(n, flags, used)                                                                                 \
    FOR(word, ROUND_UP(used, 8) / 8) for (uint64_t set = ((uint64_t *)(flags))[word], n;                             \
                                          set && (n = 8 * word + __builtin_ctzll(set) / 8, 1); set &= set - 1)

/* Put the lane at the start of a candidate. Returns the time at which it starts, or -1 if it meets no row. */
INLINE long enter(Lane *lane, int32_t *places, const Walk *w, const Candidate *own, int32_t rows) {
    const Span span = w->spans[own->owner];
    const int32_t step = w->step, rise = w->rise, reach = (int32_t)w->band / rise / 2;
    const int32_t shift = floorf((float)own->diagonal / step + 0.5f), first = MAX(0, -reach - shift);
    const int32_t count = (int32_t)(span.end - span.start + step - 1) / step;
    const int32_t last = MIN(w->band ? rows / rise + 1 + reach - shift : first + w->longest, count);
    lane->first = span.start, lane->end = span.end, lane->owner = own->owner, lane->held = 0;
    lane->last = span.start + (long)last * step, *places = last - first;
    return first >= last ? -1 : w->band ? first + shift + reach : 0;
}

/* The signs of each lane's next place. */
static void lay(Sliced *sliced, const Walk *w, const Lane *lanes, const int32_t *places, long used) {
    const int lettered = w->width == 1 && w->pitch == sizeof(Column);
    signs256 signs[LANE_BITS], letters[LANE_BITS];
    FOR(n, used) {
        const long row = lanes[n].last - places[n] * w->step;
        if (!places[n]) {
            signs[n] = letters[n] = (signs256){0};
            continue;
        }
        const uint8_t *at = w->signs + row * w->pitch;
        if (lettered) letters[n] = (signs256){((const Column *)at)->letters};
        if (w->width == 1) signs[n] = *(const signs256 *)at;
        else if (w->width == 3 && row + 3 <= lanes[n].end) {
            signs256 a = *(const signs256 *)at, b = *(const signs256 *)(at + w->pitch), c = *(const signs256 *)(at + 2 * w->pitch);
            signs[n] = (a & b) | (c & (a | b));
        } else majority(signs + n, at, w->pitch, MIN(w->width, lanes[n].end - row));
        at += w->step * w->pitch;
        __builtin_prefetch(at), __builtin_prefetch(at + (w->width - 1) * w->pitch + w->pitch - 1);
    }
    slice(sliced->feature, signs, used, SIGN_BYTES);
    if (lettered) slice(sliced->letters, letters, used, sizeof(uint64_t));
    else memset(sliced->letters + NO_LETTER, 0, 3 * sizeof(bits));
}

/* Take chains one place further, in so many vectors of lanes. now[row][lane] is the best chain that ends there, and
 * `carried` is 255 in a lane that goes on. A chain that leaves its diagonal pays `gap` for each row.
 * peaks[lane]: the best chain that ends at this place, and ends[lane]: its row, counted from `low` and shifted right. */
INLINE void chain_lanes(const Ballot *ballots, long many, long rise, const Sliced *sliced, long vectors, long low,
                        long high, long shift, octets bias, octets gap, const uint8_t *carried, Bytes *before, Bytes *now,
                        uint8_t *peaks, uint8_t *ends) {
    Bytes coming = {0};
    for (long j = low; j < high; j++) {
        bits votes[8];
        if (many == 1) count_votes(votes, sliced, ballots + j);
        else count_many(votes, sliced, ballots + j * MANY);
        const char *next = (const char *)(sliced + 1); /* if the signs were laid out before */
        UNROLL FOR(line, 4) __builtin_prefetch(next + 64 * (4 * j + line) % sizeof sliced->feature, 0, 2);
        const octets row = (octets){0} + (uint8_t)((j - low) >> shift);
        UNROLL FOR(v, 8) if (v < vectors) {
            octets best = larger_octet(subtract_capped(larger_octet(AT(coming), AT(before[j - 1])), gap), AT(before[j - rise]));
            octets sum = subtract_capped(add_capped(best & AT(carried), (octets)votes[v]), bias);
            octets higher = larger_octet(AT(peaks), sum);
            AT(coming) = best, AT(now[j]) = sum;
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

/* Chain the candidates with `rows` times `many` ballots, and return how many diagonals reach needed[owner]. They go
 * to `passed`, and best[owner] is raised to the best chain. A place scores its votes less `bias`.
 * Without a band the signs are those of `laid`, which a call without ballots fills. native/chains.py sizes `work`. */
long walk_chains(const Walk *walk, Sliced *laid, const Ballot *ballots, long rows, long many, long bias, long gap,
                 const uint8_t *needed, uint8_t *best, Candidate *passed, uint8_t *work) {
    const Walk own = *walk, *w = &own; /* which the compiler knows to be constant */
    const long times = w->band ? (rows + w->band) / w->rise + 2 : 1;
    const long shift = 63 - __builtin_clzl((w->band ? 2 * w->band + 1 : rows) >> 7 | 1), size = rows + 2 * LEAD;
    const octets biases = (octets){0} + (uint8_t)bias, gaps = (octets){0} + (uint8_t)gap;
    const Candidate *const none = passed;
    Sliced *sliced = (Sliced *)work;
    Bytes *now = (Bytes *)(sliced + 1) + LEAD, *before = now + size;
    int32_t *heads = (int32_t *)(before + size), *next = heads + times; /* lists of those that wait for each time */
    int32_t places[LANE_BITS] = {0}, unused;                            /* that each lane has yet to read */
    Lane lanes[LANE_BITS] = {0};
    Bytes carried = {0}, wanted = {0}, peaks = {0}, earlier, highest = {0}, ends, flags;
    long waiting = 0, used = 0;
    memset(now - LEAD, 0, 2 * size * sizeof *now), memset(heads, 255, times * sizeof *heads);
    for (long n = w->count - 1, time; n >= 0; n--) if ((time = enter(lanes, &unused, w, w->given + n, rows)) >= 0)
        next[n] = heads[time], heads[time] = n, waiting++;
    for (long time = 0; waiting || used; time = used || time + 1 < times ? time + 1 : 0) {
        const long slot = w->band ? time : 0;
        FOR(n, LANE_BITS) flags[n] = !carried[n];
        EACH_FLAGGED(n, flags, slot < times && heads[slot] >= 0 ? LANE_BITS : 0) if (heads[slot] >= 0) {
            enter(lanes + n, places + n, w, w->given + heads[slot], rows);
            heads[slot] = next[heads[slot]], waiting--, used = MAX(used, (long)n + 1);
            wanted[n] = ballots ? needed[lanes[n].owner] : 0, peaks[n] = highest[n] = 0;
        }
        if (!used) continue;
        const long vectors = ROUND_UP(used, BYTE_LANES) / BYTE_LANES, middle = (time - w->band / w->rise / 2) * w->rise;
        const long low = w->band ? MAX(0, middle - w->band) : 0, high = w->band ? MIN(rows, middle + w->band + 1) : rows;
        if (!w->band) sliced = laid++;
        if (w->band || !ballots) lay(sliced, w, lanes, places, ROUND_UP(used, 16));
        if (low < high) {
            Bytes *spare = before;
            before = now, now = spare;
            memcpy(earlier, peaks, LANE_BITS), memset(peaks, 0, LANE_BITS), memset(ends, 0, LANE_BITS);
            if (w->band) memset(now + low - LEAD, 0, LEAD * sizeof *now), memset(now + high, 0, LEAD * sizeof *now);
#define CHAIN(many, vectors)                                                                                         \
    chain_lanes(ballots, many, w->rise, sliced, vectors, low, high, shift, biases, gaps, carried, before, now, peaks, ends)
            if (vectors == 8 && many == 1) CHAIN(1, 8); /* which the compiler unrolls */
            else CHAIN(many, vectors);
            FOR(n, LANE_BITS) highest[n] = MAX(highest[n], peaks[n]);
            FOR(n, LANE_BITS) flags[n] = (peaks[n] >= MAX(wanted[n], earlier[n])) & (places[n] > 0);
            EACH_FLAGGED(n, flags, used) {
                const long vector = (low + (ends[n] << shift)) * (w->step / w->rise), row = lanes[n].last - places[n] * w->step;
                passed = note(lanes + n, (Candidate){lanes[n].owner, vector - (row - lanes[n].first), peaks[n]}, w->apart, passed);
            }
        }
        FOR(n, LANE_BITS) flags[n] = places[n] == 1, carried[n] = -(places[n] > 1), places[n] -= places[n] > 0;
        EACH_FLAGGED(n, flags, ballots ? used : 0) {
            best[lanes[n].owner] = MAX(best[lanes[n].owner], highest[n]);
            FOR(k, lanes[n].held) *passed++ = lanes[n].found[k];
        }
        while (used && !carried[used - 1]) used--;
    }
    return passed - none;
}
