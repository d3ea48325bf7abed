/* Aligning a row of CAVs to a protein. Scores are integers here, so that the way back can be found by equality. */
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

/* Where to look for one motif, which is `count` columns from `first`. */
typedef struct {
    int32_t motif, first, count, start, end, most;
    float least;
} Task;

/* A residue is a table of sums of its features for every four signs, as in signs.h. One byte is too coarse for all of
 * them, so each of PARTS has its own, which starts from 128. */
#define PARTS 4
#define PART_PLANES (FEATURES / 4 / PARTS)

/* units[residue]: the cosine that one step of its tables stands for. */
void tabulate_residues(const int8_t *features, long count, Tables *tables, float *units) {
    FOR(i, count) {
        const int8_t *own = features + i * FEATURES;
        int32_t largest = 1;
        FOR(part, PARTS) {
            int32_t sum = 0;
            FOR(d, 4 * PART_PLANES) sum += __builtin_abs(own[4 * PART_PLANES * part + d]);
            largest = MAX(largest, sum);
        }
        float values[FEATURES], factor = (127.0f - PART_PLANES / 2) / largest; /* rounding adds half a step a plane */
        FOR(d, FEATURES) values[d] = own[d] * factor;
        tabulate(tables + i, values, FEATURES);
        FOR(part, PARTS) *(sixteen *)tables[i].plane[2 + part * PART_PLANES] += 128;
        units[i] = COSINE / factor;
    }
}

/* The weighted bits of a level, by a straight line through the levels. */
INLINE int32_t letter_steps(const Costs *costs, int level) {
    const float *bits = costs->letter_bits, weight = costs->letter_weight * UNIT;
    return (int32_t)(bits[1] * weight) + (level - 1) * (int32_t)((bits[6] - bits[1]) / 5 * weight);
}

/* One motif against one stretch. A row is a residue, and is `depth` vectors. Each lane has `depth` neighbouring columns,
 * so that a cell's neighbours are nearly always in its own lane. */
typedef struct {
    const Column *columns;
    const Costs *costs;
    const Task *task;
    const uint8_t *letters; /* from the task's start, as are the path and all rows */
    int32_t *path;
    long depth, stride;                            /* vectors: those in use, and those from one row to the next */
    int32_t *places;                               /* [column]: where it lies in a row */
    ints *opening, *closing, *inserting, *nothing; /* a row each */
    ints *by_letter;                               /* [21][stride] */
    Strip *strips;
    ints *scores, *best; /* [residue][stride] */
    int32_t *ends;       /* [residue]: the best alignment whose last residue is this one */
} Table;

INLINE int32_t steps(float points) { return (int32_t)(points * UNIT + 0.5f); }

/* What it costs to leave out this many columns at one end. */
INLINE int32_t unfinished(const Table *t, long columns) {
    return steps(MIN(columns * t->costs->end, t->costs->end_limit));
}

/* Lay out the task's columns at the start of `work`. Byte b of a lane of their strips belongs to the bth of four vectors. */
static void lay_columns(Table *t, ints *work) {
    long count = t->task->count, depth = ROUND_UP(count, LANES) / LANES, stride = ROUND_UP(depth, 4);
    t->depth = depth, t->stride = stride, t->places = (int32_t *)work;
    t->opening = work + stride, t->closing = work + 2 * stride, t->inserting = work + 3 * stride;
    t->nothing = work + 4 * stride, t->by_letter = work + 5 * stride, t->strips = (Strip *)(work + 26 * stride);
    t->scores = (ints *)(t->strips + ROUND_UP(stride * LANES, STRIP) / STRIP);
    int32_t lowest = letter_steps(t->costs, 0), step = letter_steps(t->costs, 1) - lowest;
    signs256 waiting[STRIP];
    FOR(k, ROUND_UP(stride, STRIP / LANES)) {
        ints halves[2] = {0};
        FOR(lane, LANES) {
            long j = lane * depth + k, real = k < depth && j < count;
            const Column *column = t->columns + (real ? j : 0);
            waiting[(k / 4 * BYTE_LANES + 4 * lane + k % 4) % STRIP] = *(const signs256 *)column->signs;
            halves[0][lane] = column->letters & 0x3fffffff, halves[1][lane] = column->letters >> 30 & 0x3fffffff;
            if (real) t->places[j] = k * LANES + lane;
            if (k < depth) {
                t->opening[k][lane] = -unfinished(t, j), t->nothing[k][lane] = NEVER;
                t->closing[k][lane] = real ? -unfinished(t, count - 1 - j) : NEVER;
            }
        }
        if ((k + 1) * LANES % STRIP == 0) spread_signs(t->strips + k * LANES / STRIP, waiting);
        if (k >= stride) continue;
        UNROLL FOR(a, 20) t->by_letter[a * stride + k] = (halves[a / 10] >> 3 * (a % 10) & 7) * step + lowest;
        t->by_letter[20 * stride + k] = splat_int(0);
    }
}

/* The scores of residue i and the next, in `vectors` vectors of bytes from place `first`. */
INLINE void score_two(const Table *t, const Tables *tables, const float *units, long i, long first, long vectors) {
    uint8_t sums[PARTS][2][STRIP] __attribute__((aligned(64)));
    const long stride = t->stride, offset = first % STRIP;
    const float bias = t->costs->bias * UNIT, floor = t->costs->floor * UNIT;
    const Strip *strip = t->strips + first / STRIP;
    _Pragma("GCC unroll 1") FOR(part, PARTS)
        score_places(tables + i, 2 + part * PART_PLANES, PART_PLANES, strip, offset, vectors, sums[part][0], STRIP);
    FOR(r, 2) {
        float gain = units[i + r] * t->costs->gain * UNIT, shift = bias + 128 * PARTS * gain;
        const ints *letter = t->by_letter + t->letters[i + r] * stride + first / LANES;
        ints *scores = t->scores + (i + r) * stride + first / LANES;
        UNROLL FOR(v, vectors) {
            shorts even = {0}, odd = {0};
            UNROLL FOR(part, PARTS) {
                shorts both = *(shorts *)(sums[part][r] + offset + v * BYTE_LANES);
                even += both, odd += both >> 8;
            }
            even -= odd << 8;
            ints whole[4] = {(ints)even & 0xffff, (ints)odd & 0xffff, (ints)even >> 16, (ints)odd >> 16};
            UNROLL FOR(b, 4)
                scores[4 * v + b] = nearest(larger(to_floats(whole[b]) * gain - shift, splat(floor))) + letter[4 * v + b];
        }
    }
}

/* Score `length` residues, or one more. */
static void score_residues(const Table *t, const Tables *tables, const float *units, long length) {
    const long most = MIN(4, STRIP / BYTE_LANES), places = t->stride * LANES;
    for (long first = 0; first < places; first += most * BYTE_LANES) for (long i = 0; i < length; i += 2) {
        long vectors = MIN(most, (places - first) / BYTE_LANES);
        UNROLL for (long known = 1; known <= most; known++) if (vectors == known) score_two(t, tables, units, i, first, known);
    }
}

/* scores[column][residue]. The arguments are as for `align`, with one task. */
void score_columns(const Column *columns, const Task *task, const Tables *tables, const float *units,
                   const uint8_t *letters, const Costs *costs, ints *work, float *scores) {
    Table t = {columns, costs, task, letters};
    lay_columns(&t, work);
    score_residues(&t, tables, units, task->end);
    FOR(j, task->count) FOR(i, task->end) *scores++ = (float)((int32_t *)(t.scores + i * t.stride))[t.places[j]] / UNIT;
}

/* The best score of an alignment from residue `start` on that has got as far as column j and residue i. */
INLINE int32_t best(const Table *t, long start, long j, long i) {
    return j < 0 || i < start ? NEVER : ((const int32_t *)(t->best + i * t->stride))[t->places[j]];
}

/* And of one that ends by matching the two. */
INLINE int32_t matched(const Table *t, long start, long j, long i) {
    int32_t score = ((const int32_t *)(t->scores + i * t->stride))[t->places[j]];
    return score + MAX(best(t, start, j - 1, i - 1), -unfinished(t, j));
}

/* Each lane gets the value of the one before it. */
INLINE ints handed_on(ints x) {
    const ints first = {-1};
    return (SHUFFLE(x, BEHIND, 1) & ~first) | (NEVER & first);
}

static void fill(const Table *t, long start, long end) {
    const int32_t gap = steps(t->costs->gap), extend = steps(t->costs->extend);
    const long depth = t->depth, stride = t->stride;
    const ints *above = t->nothing, *opening = t->opening, *closing = t->closing;
    ints *inserting = t->inserting, ramp;
    FOR(lane, LANES) ramp[lane] = lane * depth * extend;
    FOR(k, depth) inserting[k] = splat_int(NEVER);
    for (long i = start; i < end; i++) {
        const ints *scores = t->scores + i * stride;
        ints *row = t->best + i * stride, diagonal = handed_on(above[depth - 1]);
        ints deleting = splat_int(NEVER), peak = deleting;
        FOR(k, depth) {
            ints match = scores[k] + larger_int(diagonal, opening[k]);
            diagonal = above[k];
            ints here = larger_int(match, inserting[k] = larger_int(diagonal - gap, inserting[k]) - extend);
            row[k] = larger_int(here, deleting);
            deleting = larger_int(here - gap, deleting) - extend;
            peak = larger_int(peak, match + closing[k]);
        }
        /* A deletion may run on through later lanes. With the ramp added, the best one is a running maximum. */
        deleting = handed_on(running_maximum(deleting + ramp) - ramp);
        FOR(k, depth) row[k] = larger_int(row[k], deleting), deleting -= extend;
        t->ends[i] = running_maximum(peak)[LANES - 1], above = row;
    }
}

/* The last residue of the best alignment. */
static long best_end(const Table *t, long start, long end) {
    long last = start;
    for (long i = start; i < end; i++) if (t->ends[i] > t->ends[last]) last = i;
    return last;
}

/* Follow the alignment that ends at residue i back to its start. On the way, score its letters. */
static Hit trace(const Table *t, long start, long i) {
    const Costs *costs = t->costs;
    int32_t gap = steps(costs->gap), extend = steps(costs->extend);
    long count = t->task->count, offset = t->task->start, j = count - 1, insertions = 0;
    while (j > 0 && matched(t, start, j, i) - unfinished(t, count - 1 - j) != t->ends[i]) j--;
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
        if (best(t, start, j - 1, i - 1) <= -unfinished(t, j)) break;
        long residue = --i, column = --j;
        for (long k = 1; best(t, start, j, i) != matched(t, start, j, i) && (k <= j || k <= i - start); k++) {
            int32_t before = best(t, start, j, i) + gap + k * extend;
            if (k <= i - start && best(t, start, j, i - k) == before) i -= k, k = 0;
            else if (k <= j && best(t, start, j - k, i) == before) j -= k, k = 0;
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
        fill(t, start, to);
        long cut = best_end(t, start, to) + 1;
        if (cut < from) continue;
        fill(t, cut, end);
        int32_t first = t->ends[cut - 1], second = t->ends[best_end(t, cut, end)];
        float joined = hit->score + t->costs->gap + (to - from) * t->costs->extend;
        if (first + second > (joined + t->costs->second_copy) * UNIT) return cut;
    }
    return 0;
}

/* The best alignment between two residues, then those on either side of it. Returns the end of the hits.
 * The rows before an alignment stay as they were filled, and those after it can only fall. */
static Hit *collect(const Table *t, long start, long end, int filled, Hit *next, Hit *limit) {
    for (long offset = t->task->start; next < limit; filled = 0) {
        if (!filled) fill(t, start, end);
        while (start < end && t->ends[end - 1] < t->task->least * UNIT) end--;
        if (start >= end) break;
        Hit hit = trace(t, start, best_end(t, start, end));
        long cut = t->task->most > 1 ? between_copies(t, &hit) : 0;
        if (cut) {
            if (t->path) for (long i = hit.start - offset; i < hit.end - offset; i++) t->path[i] = -1;
            next = collect(t, start, cut, 0, next, limit);
            start = cut;
            continue;
        }
        *next++ = hit;
        next = collect(t, start, hit.start - offset, 1, next, limit);
        start = hit.end - offset;
    }
    return next;
}

/* Run the tasks, and return the number of hits. `path`, if given, gets the column of each matched residue. `tables`,
 * `units` and `letters` have one residue to spare. native/alignment.py gives the size of `work`. */
long align(const Column *columns, const Task *tasks, long count, const Tables *tables, const float *units,
           const uint8_t *letters, const Costs *costs, ints *work, Hit *hits, int32_t *path) {
    Hit *next = hits;
    Table t = {.costs = costs};
    for (const Task *task = tasks; task < tasks + count; task++) {
        long length = task->end - task->start;
        t.columns = columns + task->first, t.task = task;
        t.letters = letters + task->start, t.path = path ? path + task->start : 0;
        if (task == tasks || task->first != task[-1].first || task->count != task[-1].count) lay_columns(&t, work);
        t.best = t.scores + (length + 1) * t.stride, t.ends = (int32_t *)(t.best + length * t.stride);
        score_residues(&t, tables + task->start, units + task->start, length);
        next = collect(&t, 0, length, 0, next, next + task->most);
    }
    return next - hits;
}
