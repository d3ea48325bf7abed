/* The search's second filter, by letters alone: a word of four that the query holds too, extended without gaps.
 * Only every second word of a target is tried, which finds any five shared letters. */
#define WORD_BITS 16
#define DROP 8.0f /* bits below its best at which an extension stops */

INLINE uint32_t word_at(const uint8_t *letters) {
    uint32_t word;
    memcpy(&word, letters, 4);
    return word * 2654435761u >> (32 - WORD_BITS);
}

/* places[word]: the last column at which a word of that hash starts, or -1. */
void list_words(const uint8_t *sequence, long count, int16_t *places) {
    memset(places, 255, sizeof(int16_t) << WORD_BITS);
    FOR(j, count - 3) places[word_at(sequence + j)] = j;
}

/* The best score of up to `room` pairs from these in one direction. `taken` gets their number. */
INLINE float extension(const ColumnLetters *column, const uint8_t *letter, long direction, long room, long *taken) {
    float run = 0, best = 0;
    for (long k = *taken = 0; k < room && run > best - DROP; k++) {
        run += column[k * direction].bits[letter_code(letter[k * direction])];
        if (run > best) best = run, *taken = k + 1;
    }
    return best;
}

/* Returns the number of stretches of at least `least` bits, at most one for each four residues of a span, or part of
 * four. `seeds` gets the span of each, and its end within that. */
long find_seeds(const int16_t *places, const ColumnLetters *columns, long count, const uint8_t *letters,
                const Span *spans, long span_count, float least, int64_t (*seeds)[2]) {
    long found = 0, left, right;
    FOR(s, span_count) for (long start = spans[s].start, end = spans[s].end, i = start; i + 4 <= end; i += 2) {
        long j = places[word_at(letters + i)];
        if (__builtin_expect(j < 0, 1)) continue;
        float bits = extension(columns + j, letters + i, 1, MIN(count - j, end - i), &right);
        if (j && i > start) bits += extension(columns + j - 1, letters + i - 1, -1, MIN(j, i - start), &left);
        if (bits < least) continue;
        seeds[found][0] = s, seeds[found++][1] = i + right - start;
        i += ROUND_UP(MAX(right, 4), 2) - 2;
    }
    return found;
}
