/* Aligning a row of CAVs to a protein. Scores are integers here, so that the way back can be found by equality. */
#define FEATURES 256
#define FEATURE_WORDS (FEATURES / BYTES)
#define UNIT 256 /* integer steps in one bit of score */
#define NEVER (-(1 << 29))

typedef struct {
    uint8_t signs[FEATURES / 8]; /* the CAV, least significant bit first: 1 is +1 and 0 is -1 */
    float gain, bias, gap;       /* a residue scores gain * inner product - bias; opening a gap here costs `gap` */
} Column;

typedef struct {
    float floor, insert, delete, end, end_limit;
} Costs;

typedef struct {
    int32_t score, start, end, first_column, end_column;
} Hit;

/* Features [count][FEATURES] become words [panel][FEATURE_WORDS][2]. */
void pack_features(const int8_t *features, long count, int32_t *words) {
    FOR(i, ROUND_UP(count, PANEL)) FOR(k, FEATURE_WORDS) {
        int32_t *word = words + ((i / PANEL) * FEATURE_WORDS + k) * PANEL + i % PANEL;
        if (INTEGER) *word = (i < count ? ((const int32_t *)features)[i * FEATURE_WORDS + k] : 0) ^ 0x80808080;
        else *(float *)word = i < count ? features[i * FEATURES + k] : 0;
    }
}

/* A column's signs as words. Returns the sum that `multiply` starts from. */
INLINE int32_t expand(int32_t *words, const uint8_t *signs) {
    int32_t ones = 0;
#if INTEGER
    FOR(k, FEATURES / 64) {
        uint64_t mask;
        memcpy(&mask, signs + 8 * k, 8);
        _mm512_storeu_si512(words + 16 * k, _mm512_mask_blend_epi8(mask, _mm512_set1_epi8(-1), _mm512_set1_epi8(1)));
        ones += __builtin_popcountll(mask);
    }
#else
    ints bit;
    FOR(lane, LANES) bit[lane] = 1 << lane;
    for (long d = 0; d < FEATURES; d += LANES)
        *(floats *)(words + d) = to_floats(((bit & signs[d / 8] >> d % 8) == 0) | 1);
#endif
    return -128 * (2 * ones - FEATURES);
}

/* scores[column][stride] of every residue of `panels` panels. */
void score_columns(const Column *columns, long count, const ints *query, long panels, const Costs *costs,
                   int32_t *scores, long stride) {
    int32_t words[ROWS * FEATURE_WORDS] __attribute__((aligned(64))), start[ROWS];
    for (long row = 0; row < count; row += ROWS) {
        FOR(r, ROWS) start[r] = expand(words + r * FEATURE_WORDS, columns[MIN(row + r, count - 1)].signs);
        FOR(panel, panels) {
            floats sums[ROWS][2];
            multiply(sums, words, FEATURE_WORDS, 1, query + 2 * panel * FEATURE_WORDS, FEATURE_WORDS, 4, start);
            UNROLL FOR(r, ROWS) if (row + r < count) UNROLL FOR(h, 2) {
                floats bits = larger(sums[r][h] * columns[row + r].gain - columns[row + r].bias, splat(costs->floor));
                *(ints *)(scores + (row + r) * stride + panel * PANEL + h * LANES) = nearest(bits * UNIT);
            }
        }
    }
}

#if LANES == 16
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n), \
                        f(8, n), f(9, n), f(10, n), f(11, n), f(12, n), f(13, n), f(14, n), f(15, n)
#elif LANES == 8
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n), f(4, n), f(5, n), f(6, n), f(7, n)
#else
#define EACH_LANE(f, n) f(0, n), f(1, n), f(2, n), f(3, n)
#endif
#define BEHIND(lane, n) ((lane) >= (n) ? (lane) - (n) : 0)
#define LAST(lane, n) (LANES - 1)
#ifdef __clang__
#define SHUFFLE(x, f, n) __builtin_shufflevector(x, x, EACH_LANE(f, n))
#else
#define SHUFFLE(x, f, n) __builtin_shuffle(x, (ints){EACH_LANE(f, n)})
#endif

INLINE ints running_maximum(ints x) {
    x = larger_int(x, SHUFFLE(x, BEHIND, 1));
    x = larger_int(x, SHUFFLE(x, BEHIND, 2));
    if (LANES > 4) x = larger_int(x, SHUFFLE(x, BEHIND, 4));
    if (LANES > 8) x = larger_int(x, SHUFFLE(x, BEHIND, 8));
    return x;
}

typedef struct {
    const Column *columns;
    const Costs *costs;
    long count, stride;
    int32_t *scores, *best; /* [count][stride]; best has a row -1, and room before each row */
    int32_t *deleting, *ends; /* [stride]; ends is the best alignment whose last residue is this one */
} Table;

INLINE int32_t steps(float bits) { return (int32_t)(bits * UNIT + 0.5f); }

/* What it costs to leave out this many columns at one end. */
INLINE int32_t unfinished(const Table *t, long columns) {
    return steps(MIN(columns * t->costs->end, t->costs->end_limit));
}

/* The best score of an alignment that ends by matching column j with residue i. */
INLINE int32_t matched(const Table *t, long j, long i) {
    return t->scores[j * t->stride + i] + MAX(t->best[(j - 1) * t->stride + i - 1], -unfinished(t, j));
}

static void fill(const Table *t, long start, long end) {
    int32_t insert = steps(t->costs->insert), delete = steps(t->costs->delete);
    int32_t *deleting = t->deleting, *ends = t->ends;
    ints lanes;
    FOR(lane, LANES) lanes[lane] = lane * insert;
    for (long i = start - 1; i < end + LANES; i++) t->best[i - t->stride] = deleting[i] = ends[i] = NEVER;
    FOR(j, t->count) {
        int32_t *row = t->best + j * t->stride, *above = row - t->stride, *scores = t->scores + j * t->stride;
        int32_t gap = steps(t->columns[j].gap), closing = unfinished(t, t->count - 1 - j);
        ints opening = splat_int(-unfinished(t, j)), carried = splat_int(NEVER), ramp = lanes;
        row[start - 1] = NEVER;
        for (long i = start; i < end; i += LANES, ramp += LANES * insert) {
            ints match = *(ints *)(scores + i) + larger_int(*(ints *)(above + i - 1), opening);
            ints deleted = larger_int(*(ints *)(above + i) - gap, *(ints *)(deleting + i)) - delete;
            ints here = larger_int(match, deleted), peak = running_maximum(here + ramp);
            *(ints *)(row + i) = larger_int(here, larger_int(peak, carried) - ramp - gap);
            carried = larger_int(carried, SHUFFLE(peak, LAST, 0));
            *(ints *)(deleting + i) = deleted;
            *(ints *)(ends + i) = larger_int(*(ints *)(ends + i), match - closing);
        }
    }
}

/* Follow the alignment that ends at residue i back to its start, noting each matched residue's column in `path`. */
static Hit trace(const Table *t, long start, long i, int32_t *path) {
    int32_t insert = steps(t->costs->insert), delete = steps(t->costs->delete), *best = t->best;
    long j = t->count - 1, stride = t->stride;
    while (j > 0 && matched(t, j, i) - unfinished(t, t->count - 1 - j) != t->ends[i]) j--;
    Hit hit = {t->ends[i], 0, i + 1, 0, j + 1};
    for (;;) {
        path[i] = j;
        if (best[(j - 1) * stride + i - 1] <= -unfinished(t, j)) break;
        i--, j--;
        for (long k = 1; best[j * stride + i] != matched(t, j, i) && (k <= j || k <= i - start); k++) {
            int32_t here = best[j * stride + i];
            if (k <= i - start && here == best[j * stride + i - k] - steps(t->columns[j].gap) - k * insert)
                i -= k, k = 0;
            else if (k <= j && here == best[(j - k) * stride + i] - steps(t->columns[j - k + 1].gap) - k * delete)
                j -= k, k = 0;
        }
    }
    hit.start = i, hit.first_column = j;
    return hit;
}

/* The best alignment between two residues, then those on either side of it. Returns the new number of hits. */
static long collect(const Table *t, long start, long end, int32_t least, Hit *hits, long found, long room,
                    int32_t *path) {
    while (start < end && found < room) {
        fill(t, start, end);
        long last = start;
        for (long i = start; i < end; i++) if (t->ends[i] > t->ends[last]) last = i;
        if (t->ends[last] < least) break;
        Hit hit = hits[found++] = trace(t, start, last, path);
        found = collect(t, start, hit.start, least, hits, found, room, path);
        start = hit.end;
    }
    return found;
}

/* `work` holds 2 * count + 4 rows, each a panel longer than the query's panels. */
static Table prepare(const Column *columns, long count, const ints *query, long length, const Costs *costs,
                     int32_t *work) {
    long panels = ROUND_UP(length, PANEL) / PANEL, stride = (panels + 1) * PANEL;
    int32_t *first = work + LANES;
    Table t = {columns, costs, count, stride, first + (count + 3) * stride, first + 3 * stride, first, first + stride};
    score_columns(columns, count, query, panels, costs, t.scores, stride);
    FOR(j, count) *(ints *)(t.scores + j * stride + panels * PANEL) = (ints){0};
    return t;
}

/* Up to `room` alignments that do not overlap and score `least` or more. path[length] must come filled with -1. */
long align(const Column *columns, long count, const ints *query, long length, const Costs *costs, int32_t *work,
           float least, Hit *hits, long room, int32_t *path) {
    Table t = prepare(columns, count, query, length, costs, work);
    return collect(&t, 0, length, (int32_t)(least * UNIT), hits, 0, room, path);
}

/* For each residue, the best score of an alignment that ends there. */
void best_ends(const Column *columns, long count, const ints *query, long length, const Costs *costs, int32_t *work,
               int32_t *ends) {
    Table t = prepare(columns, count, query, length, costs, work);
    fill(&t, 0, length);
    memcpy(ends, t.ends, sizeof(int32_t) * length);
}
