/* Attention with rotary positions, for heads whose size is a multiple of ROWS. If INTEGER it runs on 16 bits. */
#define QUERY_RANGE 4095.0f /* 64 products of two such numbers fit in 31 bits */
#define WEIGHT_BITS 14

typedef struct {
    long tokens, padded, heads, size;
    ints *queries, *keys;            /* [head][panel][size / SHORTS][2] */
    floats *query_unit, *key_unit;   /* [head][panel][2] */
    float *values;                   /* [head][size][padded] */
    floats *weights;                 /* [padded][2]: one panel of queries against every key */
} Attention;

/* Turn one head of a panel by its positions' angles, rotary[size][2]: cosines, then sines. */
INLINE void rotate(ints *words, floats unit[2], floats *x, const floats *rotary, long size) {
    long half = size / 2;
    FOR(h, 2) {
        floats peak = splat(1e-20f);
        FOR(d, half) {
            floats a = x[2 * d + h], b = x[2 * (d + half) + h];
            floats cosine = rotary[2 * d + h], sine = rotary[2 * (d + half) + h];
            peak = larger(peak, absolute(x[2 * d + h] = a * cosine - b * sine));
            peak = larger(peak, absolute(x[2 * (d + half) + h] = b * cosine + a * sine));
        }
        unit[h] = INTEGER ? peak / QUERY_RANGE : splat(1);
        floats factor = 1 / unit[h];
        FOR(k, size / SHORTS) words[2 * k + h] =
            INTEGER ? (nearest(x[4 * k + h] * factor) & 0xffff) | nearest(x[4 * k + 2 + h] * factor) * 65536
                    : (ints)x[2 * k + h];
    }
}

/* File away one panel's queries, keys and values, x[3][heads][size][2]. */
static void remember(const Attention *a, long panel, floats *x, const floats *rotary) {
    long size = a->size, width = a->heads * size;
    FOR(head, a->heads) {
        long slot = 2 * (head * (a->padded / PANEL) + panel), words = slot * (size / SHORTS);
        rotate(a->queries + words, a->query_unit + slot, x + 2 * head * size, rotary, size);
        rotate(a->keys + words, a->key_unit + slot, x + 2 * (width + head * size), rotary, size);
    }
    FOR(d, width) memcpy(a->values + d * a->padded + panel * PANEL, x + 2 * (2 * width + d), 2 * sizeof(floats));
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

/* One head's output for every token, into out[panel][heads][size][2]. */
static void attend(const Attention *a, long head, floats *out) {
    long size = a->size, words = size / SHORTS, panels = a->padded / PANEL, tokens = a->tokens;
    float *values = a->values + head * size * a->padded, value_unit[size];
    FOR(d, size) value_unit[d] = shorten_values(values + d * a->padded, tokens, a->padded);
    const int32_t *keys = (const int32_t *)(a->keys + 2 * head * panels * words);
    const float *key_unit = (const float *)(a->key_unit + 2 * head * panels);
    floats *weights = a->weights, sums[HELD][2];
    FOR(panel, panels) {
        long slot = 2 * (head * panels + panel);
        floats peak[2] = {splat(-1e30f), splat(-1e30f)}, total[2] = {0}, factor[2], shift[2];
        for (long key = 0; key < tokens; key += HELD) {
            multiply(sums, keys + (key - key % PANEL) * words + key % PANEL, 1, PANEL, a->queries + slot * words, words);
            UNROLL FOR(r, HELD) if (key + r < tokens) UNROLL FOR(h, 2)
                peak[h] = larger(peak[h], weights[2 * (key + r) + h] = sums[r][h] * key_unit[key + r]);
        }
        FOR(h, 2) {
            factor[h] = a->query_unit[slot + h] * (float)(M_LOG2E / sqrt(size));
            shift[h] = WEIGHT_BITS - peak[h] * factor[h];
            if (tokens % SHORTS) weights[2 * tokens + h] = peak[h] - 100 / factor[h]; /* a last pair's empty half */
        }
        long pairs = ROUND_UP(tokens, SHORTS) / SHORTS;
        FOR(k, pairs) UNROLL FOR(h, 2) {
            floats first = power_of_two(weights[2 * SHORTS * k + h] * factor[h] + shift[h]);
#if INTEGER
            ints low = nearest(first), high = nearest(power_of_two(weights[4 * k + 2 + h] * factor[h] + shift[h]));
            weights[2 * k + h] = (floats)(low | high << 16);
            total[h] = (floats)((ints)total[h] + low + high);
#else
            total[h] += weights[2 * k + h] = first;
#endif
        }
        for (long k = pairs; k % 4; k++) weights[2 * k] = weights[2 * k + 1] = splat(0);
        FOR(h, 2) factor[h] = 1 / (INTEGER ? to_floats((ints)total[h]) : total[h]);
        for (long d = 0; d < size; d += HELD) {
            multiply(sums, (int32_t *)values + d * a->padded, a->padded, 1, (ints *)weights, ROUND_UP(pairs, 4));
            UNROLL FOR(r, HELD) UNROLL FOR(h, 2)
                out[2 * ((panel * a->heads + head) * size + d + r) + h] = sums[r][h] * factor[h] * value_unit[d + r];
        }
    }
}
