/* The Forward and Backward algorithms of a profile HMM in local mode, on HMMER's model, for gathering thresholds. */
enum { T_MM, T_MI, T_MD, T_IM, T_II, T_DM, T_DD, T_ENTER, MOVES };

/* odds is [21][columns + 1], and moves is [columns + 1][MOVES], out of each node; column 0 emits nothing.
   `stay` is the chance that a flank emits one more residue, and `again` that another domain follows one.
   Each row is divided by its sum, which goes to scales; scales[count] ends the path. So the odds of the residues are
   the product of the scales. If matches is given, it gets each row of match states. rows holds 3 * (columns + 1). */
static void hmm_forward(const double *odds, const double *moves, long columns, const uint8_t *letters, long count,
                        double stay, double again, double *rows, double *scales, float *matches) {
    long width = columns + 1;
    double *m = rows, *in = m + width, *d = in + width, before = 1, between = 0, after = 0, shrink = 1;
    FOR(k, 3 * width) rows[k] = 0;
    FOR(i, count) {
        const double *emit = odds + letters[i] * width;
        double begin = (before + between) * (1 - stay), end = 0, arriving = 0;
        for (long k = 1; k < width; k++) {
            const double *t = moves + k * MOVES, *earlier = t - MOVES;
            double match = (arriving + begin * t[T_ENTER]) * emit[k] * shrink;
            arriving = m[k] * t[T_MM] + in[k] * t[T_IM] + d[k] * t[T_DM];
            in[k] = (m[k] * t[T_MI] + in[k] * t[T_II]) * shrink;
            d[k] = m[k - 1] * earlier[T_MD] + d[k - 1] * earlier[T_DD];
            end += (m[k] = match) + d[k];
        }
        before *= stay * shrink;
        between = between * stay * shrink + end * again;
        after = after * stay * shrink + end * (1 - again);
        shrink = 1 / (scales[i] = before + between + after);
        if (matches) FOR(k, width) matches[i * width + k] = m[k] * shrink;
    }
    scales[count] = after * shrink * (1 - stay);
}

void score_whole(const double *odds, const double *moves, long columns, const uint8_t *letters, long count,
                 const double *stay, double *rows, double *scales) {
    hmm_forward(odds, moves, columns, letters, count, *stay, 0.5, rows, scales, 0);
}

/* For one domain. matches becomes the chance that each residue is emitted by each column. */
void score_domain(const double *odds, const double *moves, long columns, const uint8_t *letters, long count,
                  const double *stay, double *rows, double *scales, float *matches) {
    hmm_forward(odds, moves, columns, letters, count, *stay, 0, rows, scales, matches);
    long width = columns + 1;
    double *m = rows, *in = m + width, after = (1 - *stay) / scales[count];
    FOR(k, 2 * width) rows[k] = 0;
    for (long i = count - 1; i >= 0; i--) {
        const double *emit = odds + letters[i] * width;
        double onward = 0, deleted = 0, shrink = 1 / scales[i];
        for (long k = columns; k > 0; k--) {
            const double *t = moves + k * MOVES;
            double match = after + onward * t[T_MM] + in[k] * t[T_MI] + deleted * t[T_MD];
            deleted = after + onward * t[T_DM] + deleted * t[T_DD];
            in[k] = (onward * t[T_IM] + in[k] * t[T_II]) * shrink;
            onward = m[k];
            m[k] = match * emit[k] * shrink;
            matches[i * width + k] *= match;
        }
        after *= *stay * shrink;
    }
}
