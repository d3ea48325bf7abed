/* Matrix products of a panel with rows of weights.
 *
 * A word is 32 bits of one row or residue: four 8-bit or two 16-bit features if INTEGER, else one float.
 */
#define ROWS 8 /* rows of weights that meet a panel at once */
#define BYTES (INTEGER ? 4 : 1)
#define SHORTS (INTEGER ? 2 : 1)
#define MIXED 32 /* features in one Hadamard block */

/* sums[row][half] += weights[row * row_step + k * word_step] times panel[k][half], for HELD rows and `words` values of
 * k, which are a multiple of 4. If INTEGER the words hold shorts, and otherwise the sums hold floats. */
INLINE void multiply(ints sums[HELD][2], const int32_t *weights, long row_step, long word_step, const ints *panel,
                     long words) {
    for (const ints *end = panel + 2 * words; panel < end; panel += 8, weights += 4 * word_step) {
        UNROLL FOR(k, 4) UNROLL FOR(r, HELD) {
            const int32_t *word = weights + r * row_step + k * word_step;
#if INTEGER
            add_shorts(sums[r], panel[2 * k], panel[2 * k + 1], word);
#else
            UNROLL FOR(h, 2) sums[r][h] = (ints)((floats)sums[r][h] + (floats)panel[2 * k + h] * *(const float *)word);
#endif
        }
    }
}

INLINE floats from_sum(ints sum) { return INTEGER ? to_floats(sum) : (floats)sum; }

/* Weights ready for `multiply`. Rows are a multiple of ROWS, and the width of MIXED. */
typedef struct {
    long rows, width;
    int32_t *words; /* [rows / ROWS][width / BYTES][ROWS] */
    int32_t *start; /* [rows / ROWS][spans][ROWS], undoes the panel's OFFSET */
    float *scale, *bias;
} Matrix;

/* The words in a span of a layer's weights. */
#define SPAN(m) (NARROW ? MIXED / BYTES : (m)->width / BYTES)

/* ROWS rows from this one times a panel. Products of bytes come in spans of words, whose sums fit in 16 bits if NARROW. */
INLINE void multiply_rows(floats out[ROWS][2], const Matrix *m, long row, const ints *panel) {
    const long words = m->width / BYTES;
    for (long first = 0; first < ROWS; first += HELD) {
        const int32_t *weights = m->words + row * words + first;
        ints totals[HELD][2];
        UNROLL FOR(r, HELD) totals[r][0] = totals[r][1] = splat_int(0);
#if INTEGER
        const long span = SPAN(m);
        const int32_t *start = m->start + row * (words / span) + first;
        ints sums[HELD][2];
        for (long done = 0; done < words; done += span, start += ROWS) {
            UNROLL FOR(r, HELD) sums[r][0] = sums[r][1] = splat_int(start[r]);
            for (long k = done; k < done + span; k += MIXED / BYTES) UNROLL FOR(step, MIXED / BYTES) {
                const int32_t *word = weights + (k + step) * ROWS;
                if (step % (2 * ROWS / HELD) == 0)
                    __builtin_prefetch(word + first / 2 * ROWS + (NARROW ? words * ROWS : 512));
                UNROLL FOR(r, HELD) add_bytes(sums[r], panel[2 * (k + step)], panel[2 * (k + step) + 1], word + r);
            }
            UNROLL FOR(r, HELD) UNROLL FOR(h, 2) totals[r][h] += widen(sums[r][h]);
        }
#else
        multiply(totals, weights, 1, ROWS, panel, words);
#endif
        UNROLL FOR(r, HELD) UNROLL FOR(h, 2) out[first + r][h] = from_sum(totals[r][h]);
    }
}

#if INTEGER
/* What sums begin at, given the unsigned sums of the weights in the first and in the last two bytes of the words. */
#define STARTING_SUM(first, last) (NARROW ? (-(first) * OFFSET & 0xffff) | -(last) * OFFSET << 16 : -((first) + (last)) * OFFSET)
#endif

/* Store a row of values that, if INTEGER, lie between -127 and 127 and are rounded. */
INLINE void set_row(Matrix *m, long row, const float *values) {
    long words = m->width / BYTES, group = row - row % ROWS;
    int32_t *target = m->words + group * words + row % ROWS;
#if INTEGER
    int32_t whole[m->width];
    int8_t bytes[m->width];
    for (long d = 0; d < m->width; d += LANES) *(ints *)(whole + d) = nearest(*(const floats *)(values + d));
    FOR(d, m->width) bytes[d] = whole[d];
    FOR(k, words) memcpy(target + k * ROWS, bytes + 4 * k, 4);
    long span = SPAN(m);
    FOR(n, words / span) {
        uint32_t sums[4] = {0};
        FOR(k, span) FOR(b, 4) sums[b] += whole[4 * (n * span + k) + b];
        m->start[group * (words / span) + n * ROWS + row % ROWS] = STARTING_SUM(sums[0] + sums[1], sums[2] + sums[3]);
    }
#else
    FOR(k, words)((float *)target)[k * ROWS] = values[k];
#endif
}

/* The words of a panel of values times `factor`, which must bring them between -127 and 127, plus `offset`. */
INLINE void to_bytes(ints *words, const floats *x, long width, const floats factor[2], float offset) {
    FOR(k, width / BYTES) UNROLL FOR(h, 2) {
#if INTEGER
        naturals word = {0};
        UNROLL FOR(b, 4) {
            ints byte = nearest(x[2 * (4 * k + b) + h] * factor[h] + offset) & (offset ? -1 : 255);
            word |= (naturals)byte << 8 * b;
        }
        words[2 * k + h] = (ints)word;
#else
        words[2 * k + h] = (ints)(x[2 * k + h] * factor[h]);
#endif
    }
}

/* A few features of ESM are far larger than the rest, which would leave those no bits. Rotating weights and
 * activations by the same Hadamard matrix spreads them, and multiplies the product by MIXED. */
#define HADAMARD(x)                                                                                                  \
    UNROLL FOR(stage, 5) UNROLL FOR(a, MIXED) if (!(a >> stage & 1)) {                                               \
        __typeof__(x[0]) first = x[a], second = x[a + (1 << stage)];                                                 \
        x[a] = first + second, x[a + (1 << stage)] = first - second;                                                 \
    }

/* Two vectors of 16 numbers that are no longer than this, before rounding, have a product that fits in 16 bits. */
#define LONGEST 179.0f

/* The size that should become 127, given the largest value and the largest sum of the squares that share a sum. */
INLINE floats full_size(floats most, floats longest) {
    FOR(lane, LANES) longest[lane] = sqrtf(longest[lane]) * (127 / LONGEST);
    return NARROW ? larger(most, longest) : most;
}

/* Rotate a panel in place; `peak` is, for each residue, the size that should become 127. If NARROW, that also keeps the
 * 16 features that share a sum within LONGEST, and the sum of two neighbouring weights within a byte. */
INLINE void spread(floats *x, long width, floats peak[2], int are_weights) {
    FOR(h, 2) {
        floats most = splat(1e-20f), longest = {0};
        for (long d = 0; d < width; d += MIXED) {
            floats block[MIXED], squares[4] = {0};
            UNROLL FOR(a, MIXED) block[a] = x[2 * (d + a) + h];
            HADAMARD(block)
            UNROLL FOR(a, MIXED) {
                most = larger(most, absolute(x[2 * (d + a) + h] = block[a]));
                squares[a % 4] += block[a] * block[a];
                if (NARROW && are_weights) most = larger(most, absolute(block[a] + block[a ^ 1]));
            }
            longest = larger(longest, larger(squares[0] + squares[1], squares[2] + squares[3]));
        }
        peak[h] = full_size(most, longest);
    }
}

/* Fill a matrix from float32 weights [rows][width]. `work` holds a panel of that width. */
void pack_matrix(Matrix *m, const float *weights, floats *work) {
    float row[m->width];
    for (long first = 0; first < m->rows; first += PANEL) {
        floats peak[2] = {splat(127), splat(127)};
        pick_rows((float *)work, weights + first * m->width, m->width, 0, MIN(PANEL, m->rows - first));
        if (INTEGER) spread(work, m->width, peak, 1);
        FOR(i, MIN(PANEL, m->rows - first)) {
            float unit = ((float *)peak)[i] / 127, factor = 1 / unit;
            FOR(d, m->width) row[d] = ((float *)work)[d * PANEL + i] * factor;
            set_row(m, first + i, row);
            m->scale[first + i] = INTEGER ? unit / MIXED : 1;
        }
    }
}

/* x times the normal distribution function, to 3e-5. Where 8 bits follow, a polynomial does, which is good to 2e-4 and
 * reaches 0 and 1 at -4 and 4. */
INLINE floats gelu(floats x) {
#if INTEGER
    const float terms[] = {-1.58883443e-6f, 4.7764086e-5f, -8.12190226e-4f, 8.76371086e-3f, -0.0645544827f, 0.39787037f};
    floats held = larger(-larger(x, splat(-4)), splat(-4)), square = held * held, sum = splat(2.25883155e-8f);
    UNROLL FOR(k, 6) sum = sum * square + terms[k];
    return x * (0.5f - held * sum);
#else
    floats held = -larger(-larger(x, splat(-7)), splat(-7)), square = held * held;
    return x / (1 + power_of_two(held * (-2.3011213f + square * (-0.10677572f + square * 0.0010142630f))));
#endif
}

enum { STORE, ADD, GELU };

/* One panel through a linear layer. The input is overwritten. */
INLINE void linear(floats *out, const Matrix *m, floats *x, int then) {
    floats unit[2] = {splat(1), splat(1)};
    if (INTEGER) {
        spread(x, m->width, unit, 0);
        FOR(h, 2) unit[h] /= 127;
        to_bytes((ints *)x, x, m->width, (floats[2]){1 / unit[0], 1 / unit[1]}, OFFSET);
    }
    for (long row = 0; row < m->rows; row += ROWS) {
        floats sums[ROWS][2];
        multiply_rows(sums, m, row, (ints *)x);
        UNROLL FOR(r, ROWS) UNROLL FOR(h, 2) {
            floats y = sums[r][h] * unit[h] * m->scale[row + r] + m->bias[row + r], *target = out + 2 * (row + r) + h;
            *target = then == ADD ? *target + y : then == GELU ? gelu(y) : y;
        }
    }
}

/* out[count][rows] from x[count][width]. `work` holds a panel of `rows` features, and one of `width`. */
void apply_matrix(const Matrix *m, const float *x, long count, float *out, floats *work) {
    for (long first = 0; first < count; first += PANEL) {
        pick_rows((float *)(work + 2 * m->rows), x + first * m->width, m->width, 0, MIN(PANEL, count - first));
        linear(work, m, work + 2 * m->rows, STORE);
        FOR(i, MIN(PANEL, count - first)) FOR(d, m->rows) *out++ = ((const float *)work)[d * PANEL + i];
    }
}
