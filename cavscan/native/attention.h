/* Attention with rotary positions, for heads whose size is a multiple of ROWS. If INTEGER it runs on 16 bits. */
#define QUERY_RANGE 4095.0f /* 64 products of two such numbers fit in 31 bits */
#define WEIGHT_BITS 14
#define GROUP 8 /* keys that are met or left out together */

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

/* 2^x to 3%, from (x + 127) * MANTISSA, whose bits are nearly those of that float. The layers' rounding is coarser. */
#define MANTISSA 8388608.0f
INLINE ints rough_power(floats bits) { return nearest((floats)nearest(larger(bits, splat(64 * MANTISSA)))); }

/* One head's output for every token, into out[panel][heads][size][2]. A panel of queries meets the keys within `reach`
 * tokens of it, and those at the sequence's ends. */
static void attend(const Attention *a, long head, long reach, floats *out) {
    long size = a->size, words = size / SHORTS, panels = a->padded / PANEL, tokens = a->tokens;
    float *values = a->values + head * size * a->padded, value_unit[size];
    FOR(d, size) value_unit[d] = shorten_values(values + d * a->padded, tokens, a->padded);
    const int32_t *keys = (const int32_t *)(a->keys + 2 * head * panels * words);
    const float *key_unit = (const float *)(a->key_unit + 2 * head * panels);
    floats *weights = a->weights, sums[HELD][2];
    reach = ROUND_UP(MAX(reach, 0), GROUP);
    FOR(panel, panels) {
        long slot = 2 * (head * panels + panel), met[3][2], runs = 0;
        long low = MAX(0, panel * PANEL - reach), high = (panel + 1) * PANEL + reach, last = (tokens - 1) / GROUP * GROUP;
        if (low > GROUP) met[runs][0] = 0, met[runs++][1] = GROUP;
        met[runs][0] = low > GROUP ? low : 0, met[runs++][1] = high < last ? high : tokens;
        if (high < last) met[runs][0] = last, met[runs++][1] = tokens;
        floats peak[2] = {splat(-1e30f), splat(-1e30f)}, total[2] = {0}, factor[2], shift[2];
        FOR(n, runs) for (long key = met[n][0], end = met[n][1]; key < end; key += HELD) {
            multiply(sums, keys + (key - key % PANEL) * words + key % PANEL, 1, PANEL, a->queries + slot * words, words);
            UNROLL FOR(r, HELD) if (key + r < end) UNROLL FOR(h, 2)
                peak[h] = larger(peak[h], weights[2 * (key + r) + h] = sums[r][h] * key_unit[key + r]);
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
        FOR(h, 2) factor[h] = 1 / (INTEGER ? to_floats((ints)total[h]) : total[h]);
        for (long d = 0; d < size; d += HELD) FOR(n, runs) {
            long k = met[n][0] / SHORTS, count = ROUND_UP(met[n][1] - met[n][0], 4 * SHORTS) / SHORTS;
            multiply(sums, (int32_t *)values + d * a->padded + k, a->padded, 1, (ints *)weights + 2 * k, count);
            UNROLL FOR(r, HELD) UNROLL FOR(h, 2) {
                floats *target = out + 2 * ((panel * a->heads + head) * size + d + r) + h;
                *target = sums[r][h] * factor[h] * value_unit[d + r] + (n ? *target : splat(0));
            }
        }
    }
}
