/* Aligning a row of CAVs to a protein. Scores are integers here, so that the way back can be found by equality. */
#define COSINE (1.0f / (512 * 16)) /* vectors have length 512, and signs 16 */
#define UNIT 256 /* integer steps in one point of score */
#define NEVER (-(1 << 29))

#define INSERTIONS 3
#define LONG_INSERTION 20
#define SECOND_COPY 0.05f /* of a hit's score: a strong half gains that much by running on into any inserted domain */
#define FEWEST_BIASED 15 /* columns; in fewer, the composition is the motif, and no bias to be taken off */

/* native/alignment.py and records.py describe these fields. */
typedef struct {
    float gain, bias, floor, gap, extend, end, end_limit, second_copy;
    float letter_weight, letter_gap, letter_extend, letter_bits[8];
} Costs;

typedef struct {
    int32_t motif, protein, start, end, first_column, end_column, matched, insertions[INSERTIONS][2], path;
    float score, letter_score, bias, letter_points, letter_sum, penalties, margin, rivals, surprise;
} Hit;

typedef struct {
    int64_t origin;
    int32_t motif, protein, first, count, start, end, most;
    float least;
} Task;

/* What scores a residue in a column. Without `signs` the tables are the residues', and with them the columns'. */
typedef struct {
    const Tables *tables;
    const float *units;
    const uint8_t *signs, *letters;
} Scoring;

/* One byte is too coarse for the sum of all planes, so each of PARTS has its own, which starts from 128. */
#define PARTS 4
#define PART_PLANES (PLANES / PARTS)

/* units[vector]: the cosine that one step of its tables stands for. */
void tabulate_vectors(const int8_t *vectors, long count, Tables *tables, float *units) {
    FOR(i, count) {
        const int8_t *own = vectors + i * FEATURES;
        int32_t largest = 1;
        FOR(part, PARTS) {
            int32_t sum = 0;
            FOR(d, 4 * PART_PLANES) sum += __builtin_abs(own[4 * PART_PLANES * part + d]);
            largest = MAX(largest, sum);
        }
        float values[FEATURES], factor = (127.0f - PART_PLANES / 2) / largest; /* rounding adds half a step a plane */
        FOR(d, FEATURES) values[d] = own[d] * factor;
        tabulate(tables + i, values, FEATURES);
        FOR(part, PARTS) *(sixteen *)tables[i].plane[part * PART_PLANES] += 128;
        units[i] = COSINE / factor;
    }
}

/* The weighted bits of a level, by a straight line through the levels. */
INLINE int32_t letter_steps(const Costs *costs, int level) {
    const float *bits = costs->letter_bits, weight = costs->letter_weight * UNIT;
    return (int32_t)(bits[1] * weight) + (level - 1) * (int32_t)((bits[6] - bits[1]) / 5 * weight);
}

/* The columns' tables of one strip, turned so that an entry of all of them is a run of bytes. */
typedef struct {
    uint8_t entry[PLANES][16][STRIP];
} Turned;

/* One motif against one stretch. A row is a residue, and is `depth` vectors. Each lane has `depth` neighbouring columns,
 * so that a cell's neighbours are nearly always in its own lane. */
typedef struct {
    const Scoring *scoring;
    const Costs *costs;
    const Task *task;
    const Column *columns;
    const uint8_t *letters; /* from the task's start, as are all rows */
    int16_t *paths;
    long depth, stride, traced;                    /* vectors in use and from one row to the next; entries of `paths` */
    int32_t *places;                               /* [column]: where it lies in a row */
    ints *opening, *closing, *inserting, *nothing; /* a row each */
    floats *units;                                 /* a row: those of the columns, if they have the tables */
    ints *by_letter;                               /* [21][stride] */
    Strip *strips;
    Turned *turned;
    ints *scores, *best; /* [residue][stride] */
    int32_t *ends;       /* [residue]: the best alignment whose last residue is this one */
    int32_t *path;       /* [residue]: its column */
} Table;

INLINE int32_t steps(float points) { return (int32_t)(points * UNIT + 0.5f); }

/* What it costs to leave out this many columns at one end. */
INLINE int32_t unfinished(const Table *t, long columns) {
    return steps(MIN(columns * t->costs->end, t->costs->end_limit));
}

/* Lay out the task's columns at the start of `work`. Byte b of a lane of their strips belongs to the bth of four vectors. */
static void lay_columns(Table *t, ints *work) {
    const Scoring *scoring = t->scoring;
    long count = t->task->count, depth = ROUND_UP(count, LANES) / LANES, stride = ROUND_UP(depth, 4);
    long strips = ROUND_UP(stride * LANES, STRIP) / STRIP;
    t->depth = depth, t->stride = stride, t->places = (int32_t *)work;
    t->opening = work + stride, t->closing = work + 2 * stride, t->inserting = work + 3 * stride;
    t->nothing = work + 4 * stride, t->units = (floats *)work + 5 * stride, t->by_letter = work + 6 * stride;
    t->strips = (Strip *)(work + 27 * stride), t->turned = (Turned *)t->strips;
    t->scores = scoring->signs ? (ints *)(t->turned + strips) : (ints *)(t->strips + strips);
    int32_t lowest = letter_steps(t->costs, 0), step = letter_steps(t->costs, 1) - lowest;
    signs256 waiting[STRIP];
    FOR(k, ROUND_UP(stride, STRIP / LANES)) {
        ints halves[2] = {0};
        FOR(lane, LANES) {
            long j = lane * depth + k, real = k < depth && j < count, place = k / 4 * BYTE_LANES + 4 * lane + k % 4;
            const Column *column = t->columns + (real ? j : 0);
            waiting[place % STRIP] = *(const signs256 *)column->signs;
            halves[0][lane] = column->letters & 0x3fffffff, halves[1][lane] = column->letters >> 30 & 0x3fffffff;
            if (real) t->places[j] = k * LANES + lane;
            if (k < depth) {
                t->opening[k][lane] = -unfinished(t, j), t->nothing[k][lane] = NEVER;
                t->closing[k][lane] = real ? -unfinished(t, count - 1 - j) : NEVER;
            }
            if (!scoring->signs || k >= stride) continue;
            t->units[k][lane] = real ? scoring->units[t->task->first + j] : 0;
            if (real && t->costs->gain) FOR(p, PLANES) UNROLL FOR(n, 16)
                t->turned[place / STRIP].entry[p][n][place % STRIP] = scoring->tables[t->task->first + j].plane[p][n];
        }
        if (!scoring->signs && (k + 1) * LANES % STRIP == 0) spread_signs(t->strips + k * LANES / STRIP, waiting);
        if (k >= stride) continue;
        UNROLL FOR(a, 20) t->by_letter[a * stride + k] = (halves[a / 10] >> 3 * (a % 10) & 7) * step + lowest;
        t->by_letter[20 * stride + k] = splat_int(0);
    }
}

/* As score_places, for every residue's signs against the columns' tables. Half a part of those fits in the nearest cache. */
INLINE void add_entries(const Turned *turned, const uint8_t *signs, long length, long first, long vectors, uint8_t *sums,
                        long pitch) {
    for (long from = 0; from < PLANES; from += PART_PLANES / 2) FOR(i, length) {
        octets *own = (octets *)(sums + i * pitch) + from / PART_PLANES * vectors, added[4];
        UNROLL FOR(v, vectors) added[v] = from % PART_PLANES ? own[v] : (octets){0};
        UNROLL FOR(k, PART_PLANES / 2) {
            const uint8_t *entry = turned->entry[from + k][signs[i * SIGN_BYTES + from / 2 + k / 2] >> k % 2 * 4 & 15] + first;
            UNROLL FOR(v, vectors) added[v] += *(const octets *)(entry + v * BYTE_LANES);
        }
        UNROLL FOR(v, vectors) own[v] = added[v];
    }
}

/* The scores of all residues in `vectors` vectors of bytes from place `first`. The sums of the parts wait in `best`. */
INLINE void score_strip(const Table *t, long length, long first, long vectors, int by_signs) {
    const Scoring *scoring = t->scoring;
    const long stride = t->stride, offset = first % STRIP, at = t->task->origin + t->task->start;
    const long pitch = PARTS * vectors * BYTE_LANES;
    const float bias = t->costs->bias * UNIT, floor = t->costs->floor * UNIT;
    uint8_t *sums = (uint8_t *)t->best;
    if (by_signs && t->costs->gain)
        add_entries(t->turned + first / STRIP, scoring->signs + at * SIGN_BYTES, length, offset, vectors, sums, pitch);
    FOR(i, length) {
        if (!by_signs && i % 2 == 0) _Pragma("GCC unroll 1") FOR(part, PARTS)
            score_places(scoring->tables + at + i, part * PART_PLANES, PART_PLANES, t->strips + first / STRIP, offset, vectors,
                         sums + part * vectors * BYTE_LANES, pitch);
        const shorts *parts = (const shorts *)(sums + (by_signs ? i : i % 2) * pitch);
        const uint8_t own = t->letters[i];
        const ints *letter = t->by_letter + amino_acid(own) * stride + first / LANES;
        ints *scores = t->scores + i * stride + first / LANES;
        /* The model sees an unknown residue as something, but it matches nothing. */
        if (own == 'X' || own == '*' || !t->costs->gain) {
            FOR(k, 4 * vectors) scores[k] = letter[k] + (int32_t)MAX(-bias, floor);
            continue;
        }
        const float gain = (by_signs ? 1 : scoring->units[at + i]) * t->costs->gain * UNIT, shift = bias + 128 * PARTS * gain;
        UNROLL FOR(v, vectors) {
            shorts even = {0}, odd = {0};
            UNROLL FOR(part, PARTS) even += parts[part * vectors + v], odd += parts[part * vectors + v] >> 8;
            even -= odd << 8;
            ints whole[4] = {(ints)even & 0xffff, (ints)odd & 0xffff, (ints)even >> 16, (ints)odd >> 16};
            UNROLL FOR(b, 4) {
                floats score = by_signs ? to_floats(whole[b] - 128 * PARTS) * t->units[first / LANES + 4 * v + b] * gain - bias
                                        : to_floats(whole[b]) * gain - shift;
                scores[4 * v + b] = nearest(larger(score, splat(floor))) + letter[4 * v + b];
            }
        }
    }
}

/* Make the task the table's, and score its residues. */
static void score_task(Table *t, const Column *columns, const Task *task, ints *work) {
    const long most = MIN(4, STRIP / BYTE_LANES), length = task->end - task->start;
    const int laid = t->task && t->task->first == task->first && t->task->count == task->count;
    t->task = task, t->columns = columns + task->first, t->letters = t->scoring->letters + (task->origin + task->start);
    if (!laid) lay_columns(t, work);
    t->best = t->scores + length * t->stride, t->ends = (int32_t *)(t->best + length * t->stride), t->path = t->ends + length;
    for (long first = 0, places = t->stride * LANES; first < places; first += most * BYTE_LANES) {
        long vectors = MIN(most, (places - first) / BYTE_LANES);
        UNROLL for (long known = 1; known <= most; known++) if (vectors == known) {
            if (t->scoring->signs) score_strip(t, length, first, known, 1);
            else score_strip(t, length, first, known, 0);
        }
    }
}

/* scores[column][residue]. The arguments are as for `align`, with one task. */
void score_columns(const Column *columns, const Task *task, const Scoring *scoring, const Costs *costs, ints *work,
                   float *scores) {
    Table t = {scoring, costs};
    score_task(&t, columns, task, work);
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

/* The best score of residue i in any column but j. */
INLINE int32_t best_other(const Table *t, long j, long i) {
    const ints *row = t->scores + i * t->stride;
    int32_t *own = (int32_t *)row + t->places[j], kept = *own;
    ints best = splat_int(NEVER);
    *own = t->costs->floor * UNIT;
    FOR(k, t->depth) best = larger_int(best, row[k] + (NEVER & (t->closing[k] == NEVER)));
    *own = kept;
    return running_maximum(best)[LANES - 1];
}

/* Follow the alignment that ends at residue i back to its start. On the way, score its letters. */
static Hit trace(const Table *t, long start, long i) {
    const Costs *costs = t->costs;
    int32_t gap = steps(costs->gap), extend = steps(costs->extend);
    long count = t->task->count, offset = t->task->start, j = count - 1, insertions = 0;
    while (j > 0 && matched(t, start, j, i) - unfinished(t, count - 1 - j) != t->ends[i]) j--;
    Hit hit = {t->task->motif, t->task->protein, 0, offset + i + 1, 0, j + 1, .score = (float)t->ends[i] / UNIT};
    float letters = 0, odds[8], mean_odds[20] = {0}, seen[21] = {0};
    FOR(level, 8) odds[level] = exp2f(costs->letter_bits[level]);
    for (;;) {
        const int letter = amino_acid(t->letters[i]);
        const float own = (float)((const int32_t *)(t->scores + i * t->stride))[t->places[j]] / UNIT;
        const float other = (float)best_other(t, j, i) / UNIT;
        hit.matched++, t->path[i] = j, hit.penalties += own, hit.margin += MAX(own - other, 0), hit.rivals += other;
        if (letter < 20) {
            int level = t->columns[j].letters >> 3 * letter & 7;
            letters += costs->letter_bits[level], hit.letter_sum += costs->letter_bits[level];
            hit.letter_points += (float)letter_steps(costs, level) / UNIT;
        }
        seen[letter]++;
        FOR(a, 20) mean_odds[a] += odds[t->columns[j].letters >> 3 * a & 7];
        hit.letter_score = MAX(hit.letter_score, letters);
        if (best(t, start, j - 1, i - 1) <= -unfinished(t, j)) break;
        long residue = --i, column = --j;
        for (long k = 1; best(t, start, j, i) != matched(t, start, j, i) && (k <= j || k <= i - start); k++) {
            int32_t before = best(t, start, j, i) + gap + k * extend;
            if (k <= i - start && best(t, start, j, i - k) == before) i -= k, k = 0;
            else if (k <= j && best(t, start, j - k, i) == before) j -= k, k = 0;
        }
        for (long inserted = i + 1; inserted <= residue; inserted++) t->path[inserted] = -1;
        if (residue - i >= LONG_INSERTION && insertions < INSERTIONS)
            hit.insertions[insertions][0] = offset + i + 1, hit.insertions[insertions++][1] = offset + residue + 1;
        if (i < residue || j < column) letters -= costs->letter_gap + (residue - i + column - j) * costs->letter_extend;
        letters = MAX(letters, 0);
    }
    FOR(a, 20) hit.bias += seen[a] * log2f(MAX(mean_odds[a], 1e-3f) / hit.matched);
    hit.bias = count < FEWEST_BIASED ? 0 : MAX(hit.bias, 0);
    hit.start = offset + i, hit.first_column = j, hit.penalties -= hit.score;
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
        if (first + second > (joined + MAX(t->costs->second_copy, SECOND_COPY * hit->score)) * UNIT) return cut;
    }
    return 0;
}

/* The best alignment between two residues, then those on either side of it. Returns the end of the hits.
 * The rows before an alignment stay as they were filled, and those after it can only fall. */
static Hit *collect(Table *t, long start, long end, int filled, Hit *next, Hit *limit) {
    for (long offset = t->task->start; next < limit; filled = 0) {
        if (!filled) fill(t, start, end);
        while (start < end && t->ends[end - 1] < t->task->least * UNIT) end--;
        if (start >= end) break;
        Hit hit = trace(t, start, best_end(t, start, end));
        long cut = t->task->most > 1 ? between_copies(t, &hit) : 0;
        if (cut) {
            next = collect(t, start, cut, 0, next, limit);
            start = cut;
            continue;
        }
        hit.path = t->traced, *next++ = hit;
        for (long i = hit.start; i < hit.end; i++) t->paths[t->traced++] = t->path[i - offset];
        next = collect(t, start, hit.start - offset, 1, next, limit);
        start = hit.end - offset;
    }
    return next;
}

/* Run the tasks, and return the number of hits. Their paths lie end to end in `paths`. The tables have one vector to
 * spare. native/alignment.py gives the size of `work`. */
long align(const Column *columns, const Task *tasks, long count, const Scoring *scoring, const Costs *costs, ints *work,
           Hit *hits, int16_t *paths) {
    Hit *next = hits;
    Table t = {scoring, costs, .paths = paths};
    for (const Task *task = tasks; task < tasks + count; task++) {
        score_task(&t, columns, task, work);
        next = collect(&t, 0, task->end - task->start, 0, next, next + task->most);
    }
    return next - hits;
}
