/* Attention with rotary positions, for heads whose size is a multiple of ROWS. If INTEGER, queries meet keys in 8 bits,
 * and weights meet values in 16. */
#define WEIGHT_BITS 14
#define GROUP 8 /* keys that are met or left out together */

typedef struct {
    long tokens, padded, heads, size;
    ints *queries, *keys;            /* [head][panel][size / BYTES][2] */
    floats *query_unit, *key_unit;   /* [head][panel][2] */
    ints *key_start;                 /* the same: what their sums begin at */
    float *values;                   /* [head][size][padded] */
    floats *weights;                 /* [padded][2]: one panel of queries against every key */
} Attention;

/* Turn one head of a panel by its positions' angles, rotary[size][2]: cosines, then sines. Queries then become words as
 * a panel does, and keys, which have a `start`, as weights do. */
INLINE void rotate(ints *words, floats unit[2], ints *start, floats *x, const floats *rotary, long size) {
    long half = size / 2;
    FOR(h, 2) {
        FOR(d, half) {
            floats a = x[2 * d + h], b = x[2 * (d + half) + h];
            floats cosine = rotary[2 * d + h], sine = rotary[2 * (d + half) + h];
            x[2 * d + h] = a * cosine - b * sine, x[2 * (d + half) + h] = b * cosine + a * sine;
        }
        floats most = splat(1e-20f), squares[2] = {0};
        for (long d = 0; d < size; d += 4) UNROLL FOR(pair, 2) {
            floats a = x[2 * (d + 2 * pair) + h], b = x[2 * (d + 2 * pair + 1) + h];
            most = larger(most, larger(absolute(a), absolute(b))), squares[pair] += a * a + b * b;
            if (NARROW && start) most = larger(most, absolute(a + b));
        }
        /* Rounding lengthens more features by more. */
        unit[h] = INTEGER ? full_size(most, larger(squares[0], squares[1]) * (size > MIXED ? 1.03f : 1)) / 127 : splat(1);
    }
    to_bytes(words, x, size, (floats[2]){1 / unit[0], 1 / unit[1]}, start ? 0 : OFFSET);
#if INTEGER
    if (start) FOR(h, 2) {
        naturals sums[4] = {0};
        FOR(k, size / BYTES) UNROLL FOR(b, 4) sums[b] += (naturals)((ints)((naturals)words[2 * k + h] << (24 - 8 * b)) >> 24);
        start[h] = (ints)STARTING_SUM(sums[0] + sums[1], sums[2] + sums[3]);
    }
#endif
}

/* File away one panel's queries, keys and values, x[3][heads][size][2]. */
static void remember(const Attention *a, long panel, floats *x, const floats *rotary) {
    long size = a->size, width = a->heads * size;
    FOR(head, a->heads) {
        long slot = 2 * (head * (a->padded / PANEL) + panel), words = slot * (size / BYTES);
        rotate(a->queries + words, a->query_unit + slot, 0, x + 2 * head * size, rotary, size);
        rotate(a->keys + words, a->key_unit + slot, a->key_start + slot, x + 2 * (width + head * size), rotary, size);
    }
    FOR(d, width) memcpy(a->values + d * a->padded + panel * PANEL, x + 2 * (2 * width + d), 2 * sizeof(floats));
}

/* HELD keys, whose words lie a panel apart, times a panel of queries. */
INLINE void meet(ints sums[HELD][2], const int32_t *keys, const int32_t *start, const ints *queries, long words) {
    UNROLL FOR(r, HELD) sums[r][0] = sums[r][1] = splat_int(INTEGER ? start[r] : 0);
#if INTEGER
    for (long k = 0; k < words; k += 2) UNROLL FOR(step, 2) UNROLL FOR(r, HELD)
        add_bytes(sums[r], queries[2 * (k + step)], queries[2 * (k + step) + 1], keys + (k + step) * PANEL + r);
#else
    multiply(sums, keys, 1, PANEL, queries, words);
#endif
}

/* Shorten one feature's values in place, as far as their weighted sum needs to fit in 31 bits. Returns the unit. */
INLINE float shorten_values(float *values, long tokens, long padded) {
    memset(values + tokens, 0, sizeof(float) * (padded - tokens));
#if INTEGER
    floats peak = splat(1e-20f);
    for (long i = 0; i < padded; i += LANES) peak = larger(peak, absolute(*(floats *)(values + i)));
    union { int32_t bits; float size; } most = {largest_lane((ints)peak)}; /* sizes sort as their bits do */
    float unit = most.size / MIN(32767, (1 << (31 - WEIGHT_BITS)) / tokens - 1), factor = 1 / unit;
    for (long i = 0; i < padded; i += LANES) {
        ints whole = nearest(*(floats *)(values + i) * factor);
        *(halved *)(values + i / 2) = __builtin_convertvector(whole, halved);
    }
    return unit;
#else
    return 1;
#endif
}

/* 2^x to 3%, from (x + 127) * MANTISSA, whose bits are nearly those of that float. The layers' rounding is coarser. */
#define MANTISSA 8388608.0f
INLINE ints rough_power(floats bits) { return nearest((floats)nearest(larger(bits, splat(64 * MANTISSA)))); }

/* One head's output for every token, into out[panel][heads][size][2]. A panel of queries meets the keys within `reach`
 * tokens of it, and those at the sequence's ends. */
INLINE void attend(const Attention *a, long head, long size, long reach, floats *out) {
    long words = size / BYTES, panels = a->padded / PANEL, tokens = a->tokens;
    float *values = a->values + head * size * a->padded, value_unit[size];
    FOR(d, size) value_unit[d] = shorten_values(values + d * a->padded, tokens, a->padded);
    const int32_t *keys = (const int32_t *)(a->keys + 2 * head * panels * words);
    const float *key_unit = (const float *)(a->key_unit + 2 * head * panels);
    const int32_t *key_start = (const int32_t *)(a->key_start + 2 * head * panels);
    floats *weights = a->weights;
    ints sums[HELD][2];
    reach = ROUND_UP(MAX(reach, 0), GROUP);
    FOR(panel, panels) {
        long slot = 2 * (head * panels + panel), met[3][2], runs = 0;
        long low = MAX(0, panel * PANEL - reach), high = (panel + 1) * PANEL + reach, last = (tokens - 1) / GROUP * GROUP;
        if (low > GROUP) met[runs][0] = 0, met[runs++][1] = GROUP;
        met[runs][0] = low > GROUP ? low : 0, met[runs++][1] = high < last ? high : tokens;
        if (high < last) met[runs][0] = last, met[runs++][1] = tokens;
        floats peak[2] = {splat(-1e30f), splat(-1e30f)}, total[2] = {0}, factor[2], shift[2];
        FOR(n, runs) for (long key = met[n][0], end = met[n][1]; key < end; key += HELD) {
            meet(sums, keys + (key & -PANEL) * words + (key & (PANEL - 1)), key_start + key, a->queries + slot * words, words);
            UNROLL FOR(r, HELD) if (key + r < end) UNROLL FOR(h, 2)
                peak[h] = larger(peak[h], weights[2 * (key + r) + h] = from_sum(widen(sums[r][h])) * key_unit[key + r]);
        }
        FOR(h, 2) {
            factor[h] = a->query_unit[slot + h] * (float)(M_LOG2E / sqrt(size));
            shift[h] = WEIGHT_BITS - peak[h] * factor[h];
            if (tokens % SHORTS) weights[2 * tokens + h] = peak[h] - 100 / factor[h]; /* a last pair's empty half */
            if (INTEGER) factor[h] *= MANTISSA, shift[h] = (shift[h] + 127) * MANTISSA;
        }
        FOR(n, runs) for (long k = met[n][0] / SHORTS, end = met[n][1]; k * SHORTS < end; k++) UNROLL FOR(h, 2) {
            floats first = weights[2 * SHORTS * k + h] * factor[h] + shift[h];
#if INTEGER
            ints one = rough_power(first), other = rough_power(weights[4 * k + 2 + h] * factor[h] + shift[h]);
            weights[2 * k + h] = (floats)(one | other << 16);
            total[h] = (floats)((ints)total[h] + one + other);
#else
            total[h] += weights[2 * k + h] = power_of_two(first);
#endif
        }
        for (long k = ROUND_UP(tokens, SHORTS) / SHORTS; k % 4; k++) weights[2 * k] = weights[2 * k + 1] = splat(0);
        FOR(h, 2) factor[h] = 1 / from_sum((ints)total[h]);
        for (long d = 0; d < size; d += HELD) {
            UNROLL FOR(r, HELD) sums[r][0] = sums[r][1] = splat_int(0);
            FOR(n, runs) {
                long k = met[n][0] / SHORTS, count = ROUND_UP(met[n][1] - met[n][0], 4 * SHORTS) / SHORTS;
                multiply(sums, (int32_t *)values + d * a->padded + k, a->padded, 1, (ints *)weights + 2 * k, count);
            }
            UNROLL FOR(r, HELD) UNROLL FOR(h, 2)
                out[2 * ((panel * a->heads + head) * size + d + r) + h] = from_sum(sums[r][h]) * factor[h] * value_unit[d + r];
        }
    }
}
