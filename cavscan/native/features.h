/* From hidden states to features: directions of FEATURES bytes. */
INLINE void direction(int8_t *out, const float *values, float length) {
    floats squares = {0};
    float square = 1e-12f;
    int32_t whole[FEATURES];
    FOR(k, FEATURES / LANES) squares += ((const floats *)values)[k] * ((const floats *)values)[k];
    FOR(lane, LANES) square += squares[lane];
    FOR(k, FEATURES / LANES)((ints *)whole)[k] = nearest(((const floats *)values)[k] * (length / sqrtf(square)));
    FOR(d, FEATURES) out[d] = MAX(MIN(whole[d], 127), -127);
}

/* The direction of m times (x - mean) / scale, for each lane of x[panels][width][2]. `work` holds a panel of the
 * matrix's width, and one of its rows. */
void project(const Matrix *m, const float *mean, const float *scale, const floats *x, long panels, float length,
             int8_t *out, floats *work) {
    floats *projected = work + 2 * m->width;
    float values[FEATURES];
    FOR(panel, panels) {
        FOR(d, m->width) UNROLL FOR(h, 2) work[2 * d + h] = (*x++ - mean[d]) * (1 / scale[d]);
        linear(projected, m, work, STORE);
        FOR(i, PANEL) {
            FOR(d, FEATURES) values[d] = ((const float *)projected)[d * PANEL + i];
            direction(out + (panel * PANEL + i) * FEATURES, values, length);
        }
    }
}

/* The direction of each row, less `share` of the sum of those within `reach` of it. */
void subtract_neighbours(const int8_t *rows, long count, long reach, float share, float length, int8_t *out) {
    int32_t sums[FEATURES] = {0};
    float values[FEATURES];
    for (long i = -reach; i < count; i++) {
        if (i + reach < count) FOR(d, FEATURES) sums[d] += rows[(i + reach) * FEATURES + d];
        if (i > reach) FOR(d, FEATURES) sums[d] -= rows[(i - reach - 1) * FEATURES + d];
        if (i < 0) continue;
        FOR(d, FEATURES) values[d] = rows[i * FEATURES + d] - share * sums[d];
        direction(out + i * FEATURES, values, length);
    }
}
