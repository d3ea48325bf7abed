/* The search's alignments: exact, with the way back, and with what a pair is judged by. Scores are the tables' steps. */
#define UNREACHED (-(1 << 29))

/* native/search.py describes these fields. */
typedef struct {
    int32_t gap, extend, end, end_limit, least;
} PairCosts;

typedef struct {
    int32_t span, start, end, first_column, end_column, matched, identical, gaps, path, score;
    float letter_score, bias;
} Pair;

typedef struct {
    float bits[28], odds[28]; /* of each letter_code */
    int32_t letter;
} ColumnLetters;

#define LETTER_GAP 4.0f /* bits */
#define LETTER_EXTEND 0.5f

typedef struct {
    PairCosts costs;
    long count, stride;
    const uint8_t *scores;    /* [count][stride] */
    int32_t *best;            /* [count][stride], with a row -1 and room before each row */
    int32_t *deleting, *ends; /* [stride]; ends is the best alignment whose last residue is this one */
    const ColumnLetters *columns;
    const uint8_t *letters; /* from the span's start, as are the path and all rows */
    int16_t *path;
} Grid;

INLINE int32_t left_out(const Grid *g, long columns) { return MIN(columns * g->costs.end, g->costs.end_limit); }

/* The best score of an alignment that ends by matching column j with residue i. */
INLINE int32_t ending_at(const Grid *g, long j, long i) {
    int32_t score = g->scores[j * g->stride + i] - EVEN;
    return score + MAX(g->best[(j - 1) * g->stride + i - 1], -left_out(g, j));
}

/* Returns the residue at which the best alignment ends. */
static long fill_grid(const Grid *g, long start, long end) {
    const long count = g->count, stride = g->stride;
    const int32_t gap = g->costs.gap, extend = g->costs.extend;
    int32_t *deleting = g->deleting, *ends = g->ends;
    ints lanes;
    FOR(lane, LANES) lanes[lane] = lane * extend;
    for (long i = start - 1; i < end + LANES; i++) g->best[i - stride] = deleting[i] = ends[i] = UNREACHED;
    FOR(j, count) {
        const uint8_t *scores = g->scores + j * stride;
        int32_t *row = g->best + j * stride, *above = row - stride, closing = left_out(g, count - 1 - j);
        ints opening = splat_int(-left_out(g, j)), carried = splat_int(UNREACHED), ramp = lanes;
        row[start - 1] = UNREACHED;
        for (long i = start; i < end; i += LANES, ramp += LANES * extend) {
            ints match = widen_bytes(scores + i) - EVEN + larger_int(*(ints *)(above + i - 1), opening);
            ints deleted = larger_int(*(ints *)(above + i) - gap, *(ints *)(deleting + i)) - extend;
            /* With the ramp added, the best place to open an insertion is a running maximum. */
            ints here = larger_int(match, deleted), peak = running_maximum(here + ramp);
            *(ints *)(row + i) = larger_int(here, larger_int(peak, carried) - ramp - gap);
            carried = larger_int(carried, SHUFFLE(peak, LAST, 0));
            *(ints *)(deleting + i) = deleted;
            *(ints *)(ends + i) = larger_int(*(ints *)(ends + i), match - closing);
        }
    }
    long last = start;
    for (long i = start; i < end; i++) if (ends[i] > ends[last]) last = i;
    return last;
}

/* Follow the alignment that ends at residue i back to its start. */
static Pair trace_pair(const Grid *g, long start, long i) {
    const int32_t *best = g->best;
    long j = g->count - 1, stride = g->stride;
    while (j > 0 && ending_at(g, j, i) - left_out(g, g->count - 1 - j) != g->ends[i]) j--;
    Pair pair = {.end = i + 1, .end_column = j + 1, .score = g->ends[i]};
    for (;;) {
        pair.matched++, g->path[i] = j;
        if (best[(j - 1) * stride + i - 1] <= -left_out(g, j)) break;
        long residue = --i, column = --j;
        for (long k = 1; best[j * stride + i] != ending_at(g, j, i) && (k <= j || k <= i - start); k++) {
            int32_t before = best[j * stride + i] + g->costs.gap + k * g->costs.extend;
            if (k <= i - start && best[j * stride + i - k] == before) i -= k, k = 0;
            else if (k <= j && best[(j - k) * stride + i] == before) j -= k, k = 0;
        }
        pair.gaps += (i < residue) + (j < column);
    }
    pair.start = i, pair.first_column = j;
    return pair;
}

/* What the letters alone say of an alignment. */
static void read_letters(const Grid *g, Pair *pair) {
    float run = 0, odds[28] = {0}, seen[28] = {0};
    long residue = pair->start - 1, column = pair->first_column - 1;
    for (long i = pair->start; i < pair->end; i++) {
        if (g->path[i] < 0) continue;
        const ColumnLetters *here = g->columns + g->path[i];
        long skipped = i - residue - 1 + g->path[i] - column - 1, code = letter_code(g->letters[i]);
        if (skipped) run -= LETTER_GAP + skipped * LETTER_EXTEND;
        run = MAX(run, 0) + here->bits[code];
        pair->letter_score = MAX(pair->letter_score, run);
        pair->identical += g->letters[i] == here->letter;
        seen[code]++, residue = i, column = g->path[i];
        FOR(a, 28) odds[a] += here->odds[a];
    }
    FOR(a, 28) if (seen[a]) pair->bias += seen[a] * log2f(odds[a] / pair->matched);
}

/* The best alignment between two residues, then those on either side of it. Returns the end of the pairs. */
static Pair *collect_pairs(const Grid *g, long start, long end, Pair *next, Pair *limit) {
    while (start < end && next < limit) {
        long last = fill_grid(g, start, end);
        if (g->ends[last] < g->costs.least) break;
        Pair pair = trace_pair(g, start, last);
        read_letters(g, &pair);
        *next++ = pair;
        next = collect_pairs(g, start, pair.start, next, limit);
        start = pair.end;
    }
    return next;
}

/* Align `count` columns to each span, and return the number of pairs: at most one, and one more for each `spacing`
 * residues of a span. Their positions count from the span's start. `paths` has an entry for each residue of each span
 * in turn, and gets its column or -1. There is an even number of tables. native/search.py gives the size of `work`. */
long align_spans(const Tables *tables, const ColumnLetters *columns, long count, const uint8_t *signs, long pitch,
                 const uint8_t *letters, const Span *spans, long span_count, const PairCosts *costs, long spacing,
                 int32_t *work, Pair *pairs, int16_t *paths) {
    Pair *next = pairs;
    long done = 0;
    FOR(s, span_count) {
        long length = spans[s].end - spans[s].start, stride = ROUND_UP(length, STRIP) + 32;
        int32_t *rows = work + 32;
        uint8_t *scores = (uint8_t *)(rows + (count + 3) * stride);
        Strip *strips = (Strip *)(scores + ROUND_UP(count, 2) * stride);
        lay_strips(signs, pitch, letters, spans + s, 1, 1, 1, strips);
        for (long i = 0; i < length; i += STRIP) for (long j = 0; j < count; j += 2)
            score_strip(tables + j, PLANES, strips + i / STRIP, MIN(STRIP, length - i), scores + j * stride + i, stride);
        FOR(i, length) paths[done + i] = -1;
        Grid g = {*costs, count, stride, scores, rows + 3 * stride, rows, rows + stride,
                  columns, letters + spans[s].start, paths + done};
        Pair *first = next;
        next = collect_pairs(&g, 0, length, next, next + 1 + length / spacing);
        for (; first < next; first++) first->span = s, first->path = done + first->start;
        done += length;
    }
    return next - pairs;
}
