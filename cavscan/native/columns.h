/* Columns from a dictionary's file, which holds where each one's signs differ from those of the column before. */
void restore_columns(const signs256 *changes, const uint8_t *letters, long count, Column *columns) {
    signs256 signs = {0};
    FOR(j, count) {
        *(signs256 *)columns[j].signs = signs ^= changes[j];
        memcpy(&columns[j].letters, letters + 8 * j, 8);
    }
}

/* A large dictionary's file holds where each sign differs from a guess: the vote of VOTERS signs that came before it.
 * The columns are cut into RUNS runs that advance together, so that one vector holds one feature of every run. */
#define RUNS 256
#define VOTERS 128
#define REMEMBERED 3 /* columns, with the current one first */

/* Whether half of the voters are for a sign. Every second one votes by being off. */
INLINE void vote(signs256 *guess, const signs256 *known, const uint16_t *voters) {
    signs256 votes[VOTERS], sum;
    _Pragma("GCC unroll 128") FOR(v, VOTERS) votes[v] = v % 2 ? ~known[voters[v]] : known[voters[v]];
    UNROLL for (long count = VOTERS / 2; count; count /= 2) { /* adders leave half as many votes of twice the worth */
        sum = (signs256){0};
        _Pragma("GCC unroll 64") FOR(v, count) {
            signs256 a = votes[2 * v], b = votes[2 * v + 1];
            votes[v] = (a & b) | ((a ^ b) & sum), sum ^= a ^ b;
        }
    }
    *guess = votes[0] | sum;
}

/* Transpose each of the sixteen blocks of 64 by 64 bits. */
static void turn_blocks(signs256 *rows) {
    uint64_t mask = 0xffffffff;
    UNROLL for (long width = 32; width; width /= 2, mask ^= mask << width) FOR(pair, FEATURES / 2) {
        long row = pair + (pair & -width);
        signs256 moved = (rows[row] >> width ^ rows[row + width]) & mask;
        rows[row] ^= moved << width, rows[row + width] ^= moved;
    }
}

/* From columns to misses[step][feature], or back if `restoring`. */
void code_signs(Column *columns, long count, const uint16_t *voters, signs256 *misses, long restoring) {
    signs256 known[REMEMBERED * FEATURES] __attribute__((aligned(64))) = {0}, turned[FEATURES], guess;
    const long steps = ROUND_UP(count, RUNS) / RUNS;
    FOR(step, steps) {
        const long runs = (count - step + steps - 1) / steps;
        memmove(known + FEATURES, known, sizeof known - sizeof turned);
        if (!restoring) {
            memset(turned, 0, sizeof turned);
            FOR(run, runs) FOR(word, 4)
                turned[64 * word + run % 64][run / 64] = (*(signs256 *)columns[run * steps + step].signs)[word];
            turn_blocks(turned);
        }
        FOR(f, FEATURES) {
            vote(&guess, known, voters + f * VOTERS);
            if (!restoring) *misses = turned[f] ^ guess;
            turned[f] = known[f] = *misses++ ^ guess;
        }
        if (restoring) {
            turn_blocks(turned);
            FOR(run, runs) FOR(word, 4)
                (*(signs256 *)columns[run * steps + step].signs)[word] = turned[64 * word + run % 64][run / 64];
        }
    }
}
