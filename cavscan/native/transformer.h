/* One block of ESM-2 on one sequence. A panel goes through several layers while it is in the cache. */
typedef struct {
    const Matrix *attention_in, *attention_out, *up, *down;
    const float *attention_norm, *feed_norm; /* [2][width]: gains, then biases */
    const int32_t *reach;                    /* [head], as for `attend` */
} Block;

static void layer_norm(floats *out, const floats *x, const float *norm, long width) {
    floats mean[2] = {0}, variance[2] = {0}, factor[2];
    FOR(d, width) UNROLL FOR(h, 2) mean[h] += x[2 * d + h];
    FOR(h, 2) mean[h] /= (float)width;
    FOR(d, width) UNROLL FOR(h, 2) variance[h] += (x[2 * d + h] - mean[h]) * (x[2 * d + h] - mean[h]);
    FOR(h, 2) FOR(lane, LANES) factor[h][lane] = 1 / sqrtf(variance[h][lane] / width + 1e-5f);
    FOR(d, width) UNROLL FOR(h, 2) out[2 * d + h] = (x[2 * d + h] - mean[h]) * factor[h] * norm[d] + norm[width + d];
}

/* The floats of work space that `run_block` needs. */
long block_work(const Block *block, long heads, long tokens) {
    long width = block->up->width;
    return ROUND_UP(tokens, PANEL) * (4 * width + 3 * heads + PANEL) + PANEL * (4 * width + block->up->rows);
}

/* Update the hidden states x[panel][width][2]. rotary is [panel][width / heads][2]. In the first block, queries, keys and
 * values depend on the token alone, and so are its row of `known`. */
void run_block(const Block *block, long heads, long tokens, floats *x, const floats *rotary, const float *known,
               const int64_t *rows, floats *work) {
    long width = block->up->width, size = width / heads, padded = ROUND_UP(tokens, PANEL), panels = padded / PANEL;
    long states = 2 * panels * width;
    floats *attended = work + 3 * states, *units = attended + states, *weights = units + 6 * panels * heads;
    floats *normed = weights + 2 * padded, *wide = normed + 2 * width;
    Attention a = {tokens, padded, heads, size, (ints *)work, (ints *)work + states,
                   units, units + 2 * panels * heads, (ints *)units + 4 * panels * heads, (float *)(work + 2 * states), weights};
    FOR(panel, panels) {
        if (known) pick_rows((float *)wide, known, 3 * width, rows + panel * PANEL, MIN(PANEL, tokens - panel * PANEL));
        else {
            layer_norm(normed, x + 2 * panel * width, block->attention_norm, width);
            linear(wide, block->attention_in, normed, STORE);
        }
        remember(&a, panel, wide, rotary + 2 * panel * size);
    }
    if (size == 16) FOR(head, heads) attend(&a, head, 16, block->reach[head], attended); /* which the compiler unrolls */
    else FOR(head, heads) attend(&a, head, size, block->reach[head], attended);
    FOR(panel, panels) {
        floats *state = x + 2 * panel * width;
        linear(state, block->attention_out, attended + 2 * panel * width, ADD);
        layer_norm(normed, state, block->feed_norm, width);
        linear(wide, block->up, normed, GELU);
        linear(state, block->down, wide, ADD);
    }
}

/* The model's closing norm, in place. */
void normalize(floats *x, long panels, long width, const float *norm) {
    FOR(panel, panels) layer_norm(x + 2 * panel * width, x + 2 * panel * width, norm, width);
}
