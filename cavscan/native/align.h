/* Aligning a row of CAVs to a protein. Scores are integers here, so that the way back can be found by equality. */
#define FEATURES 256
#define FEATURE_WORDS (FEATURES / BYTES)
#define COSINE (1.0f / (512 * 16)) /* features have length 512, and signs 16 */
#define UNIT 256 /* integer steps in one point of score */
#define NEVER (-(1 << 29))

#define INSERTIONS 3
#define LONG_INSERTION 20
#define FEWEST_BIASED 15 /* columns; in fewer, the composition is the motif, and no bias to be taken off */

/* records.py describes these fields. */
typedef struct {
    uint8_t signs[FEATURES / 8];
    uint64_t letters;
} Column;

typedef struct {
    float gain, bias, floor, gap, extend, end, end_limit, second_copy;
    float letter_weight, letter_gap, letter_extend, letter_bits[8];
} Costs;

typedef struct {
    int32_t motif, start, end, first_column, end_column, matched, insertions[INSERTIONS][2];
    float score, letter_score, bias, letter_points;
} Hit;

/* Where to look for one motif, which is `count` columns from `first`. `start` is a multiple of PANEL. */
typedef struct {
    int32_t motif, first, count, start, end, most;
    float least;
} Task;

/* Features [count][FEATURES] become words [panel][FEATURE_WORDS][2]. */
void pack_features(const int8_t *features, long count, int32_t *words) {
    FOR(i, ROUND_UP(count, PANEL)) FOR(k, FEATURE_WORDS) {
        int32_t *word = words + ((i / PANEL) * FEATURE_WORDS + k) * PANEL + i % PANEL;
#if INTEGER
        *word = (i < count ? ((const int32_t *)features)[i * FEATURE_WORDS + k] : 0) ^ 0x01010101u * OFFSET;
#else
        *(float *)word = i < count ? features[i * FEATURES + k] : 0;
#endif
    }
}

/* A column's signs as words. Returns the sum that `multiply` starts from. */
INLINE int32_t expand(int32_t *words, const uint8_t *signs) {
#if INTEGER
    uint64_t masks[FEATURES / 64];
    int32_t ones[2] = {0};
    memcpy(masks, signs, sizeof masks);
    expand_signs(words, masks);
    FOR(k, FEATURES / 64) FOR(h, 2) ones[h] += __builtin_popcountll(masks[k] >> 2 * h & 0x3333333333333333);
    return starting_sum(2 * ones[0] - FEATURES / 2, 2 * ones[1] - FEATURES / 2);
#else
    ints bit;
    FOR(lane, LANES) bit[lane] = 1 << lane;
    for (long d = 0; d < FEATURES; d += LANES)
        *(floats *)(words + d) = to_floats(((bit & signs[d / 8] >> d % 8) == 0) | 1);
    return 0;
#endif
}

/* scores[column][stride] of every residue of `panels` panels. */
void score_columns(const Column *columns, long count, const ints *query, long panels, const Costs *costs,
                   int32_t *scores, long stride) {
    int32_t words[ROWS * FEATURE_WORDS] __attribute__((aligned(64))), start[ROWS];
    float gain = costs->gain * COSINE * UNIT, bias = costs->bias * UNIT, floor = costs->floor * UNIT;
    for (long row = 0; row < count; row += ROWS) {
        FOR(r, ROWS) start[r] = expand(words + r * FEATURE_WORDS, columns[MIN(row + r, count - 1)].signs);
        FOR(panel, panels) {
            floats sums[ROWS][2];
            const ints *residues = query + 2 * panel * FEATURE_WORDS;
            multiply(sums, words, FEATURE_WORDS, 1, residues, FEATURE_WORDS, FEATURE_WORDS, start);
            UNROLL FOR(r, ROWS) if (row + r < count) UNROLL FOR(h, 2) {
                floats score = larger(sums[r][h] * gain - bias, splat(floor));
                *(ints *)(scores + (row + r) * stride + panel * PANEL + h * LANES) = nearest(score);
            }
        }
    }
}

/* The weighted bits of a level, by a straight line through the levels. */
INLINE int32_t letter_steps(const Costs *costs, int level) {
    const float *bits = costs->letter_bits, weight = costs->letter_weight * UNIT;
    return (int32_t)(bits[1] * weight) + (level - 1) * (int32_t)((bits[6] - bits[1]) / 5 * weight);
}

static void add_letters(const Column *columns, long count, const uint8_t *letters, long length, const Costs *costs,
                        int32_t *scores, long stride) {
    int32_t lowest = letter_steps(costs, 0), step = letter_steps(costs, 1) - lowest;
    for (long i = 0; i < length; i += LANES) {
        ints letter;
        FOR(lane, LANES) letter[lane] = i + lane < length ? letters[i + lane] : 20;
        ints late = letter >= 10, known = letter < 20, shift = 3 * (letter - (late & 10)) & known;
        FOR(j, count) {
            ints levels = (~late & (int32_t)columns[j].letters) | (late & (int32_t)(columns[j].letters >> 30));
            *(ints *)(scores + j * stride + i) += ((levels >> shift & 7) * step + lowest) & known;
        }
    }
}

typedef struct {
    const Column *columns;
    const Costs *costs;
    const Task *task;
    const uint8_t *letters; /* from the task's start, as are the path and all rows */
    int32_t *path;
    long stride;
    int32_t *scores, *best;   /* [count][stride]; best has a row -1, and room before each row */
    int32_t *deleting, *ends; /* [stride]; ends is the best alignment whose last residue is this one */
} Table;

INLINE int32_t steps(float points) { return (int32_t)(points * UNIT + 0.5f); }

/* What it costs to leave out this many columns at one end. */
INLINE int32_t unfinished(const Table *t, long columns) {
    return steps(MIN(columns * t->costs->end, t->costs->end_limit));
}

/* The best score of an alignment that ends by matching column j with residue i. */
INLINE int32_t matched(const Table *t, long j, long i) {
    return t->scores[j * t->stride + i] + MAX(t->best[(j - 1) * t->stride + i - 1], -unfinished(t, j));
}

/* Returns the last residue of the best alignment. */
static long fill(const Table *t, long start, long end) {
    int32_t gap = steps(t->costs->gap), extend = steps(t->costs->extend), *deleting = t->deleting, *ends = t->ends;
    long count = t->task->count;
    ints lanes;
    FOR(lane, LANES) lanes[lane] = lane * extend;
    for (long i = start - 1; i < end + LANES; i++) t->best[i - t->stride] = deleting[i] = ends[i] = NEVER;
    FOR(j, count) {
        int32_t *row = t->best + j * t->stride, *above = row - t->stride, *scores = t->scores + j * t->stride;
        int32_t closing = unfinished(t, count - 1 - j);
        ints opening = splat_int(-unfinished(t, j)), carried = splat_int(NEVER), ramp = lanes;
        row[start - 1] = NEVER;
        for (long i = start; i < end; i += LANES, ramp += LANES * extend) {
            ints match = *(ints *)(scores + i) + larger_int(*(ints *)(above + i - 1), opening);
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

/* Follow the alignment that ends at residue i back to its start. On the way, score its letters. */
static Hit trace(const Table *t, long start, long i) {
    const Costs *costs = t->costs;
    int32_t gap = steps(costs->gap), extend = steps(costs->extend), *best = t->best;
    long count = t->task->count, offset = t->task->start, j = count - 1, stride = t->stride, insertions = 0;
    while (j > 0 && matched(t, j, i) - unfinished(t, count - 1 - j) != t->ends[i]) j--;
    Hit hit = {t->task->motif, 0, offset + i + 1, 0, j + 1, .score = (float)t->ends[i] / UNIT};
    float letters = 0, odds[8], mean_odds[20] = {0}, seen[21] = {0};
    FOR(level, 8) odds[level] = exp2f(costs->letter_bits[level]);
    for (;;) {
        hit.matched++;
        if (t->path) t->path[i] = j;
        if (t->letters[i] < 20) {
            int level = t->columns[j].letters >> 3 * t->letters[i] & 7;
            letters += costs->letter_bits[level];
            hit.letter_points += (float)letter_steps(costs, level) / UNIT;
        }
        seen[t->letters[i]]++;
        FOR(a, 20) mean_odds[a] += odds[t->columns[j].letters >> 3 * a & 7];
        hit.letter_score = MAX(hit.letter_score, letters);
        if (best[(j - 1) * stride + i - 1] <= -unfinished(t, j)) break;
        long residue = --i, column = --j;
        for (long k = 1; best[j * stride + i] != matched(t, j, i) && (k <= j || k <= i - start); k++) {
            int32_t before = best[j * stride + i] + gap + k * extend;
            if (k <= i - start && best[j * stride + i - k] == before) i -= k, k = 0;
            else if (k <= j && best[(j - k) * stride + i] == before) j -= k, k = 0;
        }
        if (residue - i >= LONG_INSERTION && insertions < INSERTIONS)
            hit.insertions[insertions][0] = offset + i + 1, hit.insertions[insertions++][1] = offset + residue + 1;
        if (i < residue || j < column) letters -= costs->letter_gap + (residue - i + column - j) * costs->letter_extend;
        letters = MAX(letters, 0);
    }
    FOR(a, 20) hit.bias += seen[a] * log2f(MAX(mean_odds[a], 1e-3f) / hit.matched);
    hit.bias = count < FEWEST_BIASED ? 0 : MAX(hit.bias, 0);
    hit.start = offset + i, hit.first_column = j;
    return hit;
}

/* One alignment can join the start of one copy to the end of another, over a long insertion. Then the insertion fits the
 * motif too, and two alignments score far more. Returns where to cut between the copies, or 0. */
static long between_copies(const Table *t, const Hit *hit) {
    long offset = t->task->start, start = hit->start - offset, end = hit->end - offset;
    FOR(n, INSERTIONS) {
        long from = hit->insertions[n][0] - offset, to = hit->insertions[n][1] - offset;
        if (from == to) break;
        long cut = fill(t, start, to) + 1;
        int32_t first = t->ends[cut - 1], second = t->ends[fill(t, cut, end)];
        float joined = hit->score + t->costs->gap + (to - from) * t->costs->extend;
        if (cut >= from && first + second > (joined + t->costs->second_copy) * UNIT) return cut;
    }
    return 0;
}

/* The best alignment between two residues, then those on either side of it. Returns the end of the hits. */
static Hit *collect(const Table *t, long start, long end, Hit *next, Hit *limit) {
    long offset = t->task->start;
    while (start < end && next < limit) {
        long last = fill(t, start, end);
        if (t->ends[last] < t->task->least * UNIT) break;
        Hit hit = trace(t, start, last);
        long cut = t->task->most > 1 ? between_copies(t, &hit) : 0;
        if (cut) {
            if (t->path) for (long i = hit.start - offset; i < hit.end - offset; i++) t->path[i] = -1;
            next = collect(t, start, cut, next, limit);
            start = cut;
            continue;
        }
        *next++ = hit;
        next = collect(t, start, hit.start - offset, next, limit);
        start = hit.end - offset;
    }
    return next;
}

/* Run the tasks, and return the number of hits. `path`, if given, gets the column of each matched residue.
 * `work` holds, for any task, 2 * count + 4 rows, each a panel longer than the task's panels. */
long align(const Column *columns, const Task *tasks, long count, const ints *query, const uint8_t *letters,
           const Costs *costs, int32_t *work, Hit *hits, int32_t *path) {
    Hit *next = hits;
    for (const Task *task = tasks; task < tasks + count; task++) {
        long length = task->end - task->start, padded = ROUND_UP(length, PANEL), stride = padded + PANEL;
        int32_t *first = work + LANES;
        Table t = {columns + task->first, costs, task, letters + task->start, path ? path + task->start : 0, stride,
                   first + (task->count + 3) * stride, first + 3 * stride, first, first + stride};
        const ints *words = query + 2 * (task->start / PANEL) * FEATURE_WORDS;
        score_columns(t.columns, task->count, words, padded / PANEL, costs, t.scores, stride);
        if (costs->letter_weight) add_letters(t.columns, task->count, t.letters, length, costs, t.scores, stride);
        FOR(j, task->count) *(ints *)(t.scores + j * stride + padded) = (ints){0};
        next = collect(&t, 0, length, next, next + task->most);
    }
    return next - hits;
}
