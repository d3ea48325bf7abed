/* Chains of blocks of columns against blocks of residues, for every motif at once. */
#define BLOCK 8
#define FEATURE_WORDS (FEATURES / BYTES)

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

/* Row r of the matrix sums the signs of columns firsts[r] to firsts[r] + BLOCK, and is scaled to unit length. */
void pool_columns(Matrix *m, const Column *columns, const int64_t *firsts) {
    int8_t bytes[256][8];
    FOR(byte, 256) FOR(bit, 8) bytes[byte][bit] = byte >> bit & 1;
    FOR(row, m->rows) {
        uint64_t ones[FEATURES / 8] = {0}, eight;
        FOR(j, BLOCK) FOR(k, FEATURES / 8) {
            memcpy(&eight, bytes[columns[firsts[row] + j].signs[k]], 8);
            ones[k] += eight;
        }
        float sums[FEATURES];
        int32_t square = 0;
        FOR(d, FEATURES) {
            int32_t sum = ((int8_t *)ones)[d] - BLOCK / 2; /* halved, so that a whole row is one span */
            sums[d] = sum, square += sum * sum;
        }
        set_row(m, row, sums, FEATURE_WORDS);
        m->scale[row] = 1 / sqrtf(MAX(square, 1));
    }
}

/* best[motif]: the best chain of the motif's rows along the query's blocks, which start half a BLOCK apart. Each
 * link earns its product less `link_cost`; a step shorter or longer than a BLOCK costs `shift_cost`.
 * owners[row] is the motif. `work` holds ROWS + 2 rows, each a panel longer than the query's panels. */
void chain_blocks(const Matrix *m, const int32_t *owners, const ints *query, long length, float link_cost,
                  float shift_cost, float *work, float *best) {
    long panels = ROUND_UP(length, PANEL) / PANEL, stride = (panels + 1) * PANEL;
    float *chain = work + ROWS * stride + LANES, *before = chain + stride;
    memset(work, 0, sizeof(float) * (ROWS + 2) * stride);
    floats peak = {0};
    for (long row = 0; row < m->rows; row += ROWS) {
        FOR(panel, panels) {
            floats sums[ROWS][2];
            multiply_rows(sums, m, row, query + 2 * panel * FEATURE_WORDS, FEATURE_WORDS);
            UNROLL FOR(r, ROWS) UNROLL FOR(h, 2)
                *(floats *)(work + r * stride + panel * PANEL + h * LANES) = sums[r][h] * m->scale[row + r] - link_cost;
        }
        FOR(r, ROWS) {
            for (long i = 0; i < length; i += LANES) {
                floats shifted = larger(*(floats *)(before + i - 1), *(floats *)(before + i - 3)) - shift_cost;
                floats link = *(floats *)(work + r * stride + i) + larger(*(floats *)(before + i - 2), shifted);
                peak = larger(peak, *(floats *)(chain + i) = larger(link, splat(0)));
            }
            float *spare = before;
            before = chain, chain = spare;
            if (row + r + 1 == m->rows || owners[row + r + 1] != owners[row + r]) {
                /* Floats that are not negative sort as their bits do. */
                ((int32_t *)best)[owners[row + r]] = largest_lane((ints)peak);
                peak = splat(0);
                memset(before, 0, sizeof(float) * panels * PANEL);
            }
        }
    }
}
