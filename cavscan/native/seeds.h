/* The filter's seeds, by letters alone: a word that a motif's consensus holds too, extended without gaps. */
#define AHEAD 64  /* words that are looked up together */
#define DROP 8.0f /* bits below its best at which an extension stops */

/* A column's letters, and the column before it at which a word of the same hash ends, or -1. */
typedef struct {
    uint64_t letters;
    int32_t next, motif;
} Link;

/* native/seeds.py describes these fields. */
typedef struct {
    int32_t protein, motif, residue, column;
    float bits;
} Seed;

typedef struct {
    int32_t place, head;
} Word;

/* A word has four bits for the class of each letter, the latest lowest. The factor's low zeros drop all but `width`. */
INLINE uint32_t hashed(uint32_t word, long width, long hash_bits) {
    return word * (2654435761u << (32 - 4 * width)) >> (32 - hash_bits);
}

/* The first of the amino acids whose level is the highest. */
INLINE int likeliest(uint64_t letters) {
    uint64_t left = 0x249249249249249; /* the lowest bit of each level */
    for (int bit = 2; bit >= 0; bit--) left = left & letters >> bit ?: left;
    return __builtin_ctzll(left) / 3;
}

/* heads[hash]: the last column at which such a word ends, or -1. A bit for each, which says whether there is one,
 * follows them and stays in a nearer cache. Motif m has the columns from bounds[m] on. */
void list_words(const Column *columns, const int64_t *bounds, long motifs, long width, long hash_bits,
                const uint8_t *classes, int32_t *heads, Link *links) {
    memset(heads, 255, sizeof(int32_t) << hash_bits);
    uint32_t *held = memset(heads + (1 << hash_bits), 0, 1 << (hash_bits - 3));
    FOR(m, motifs) for (uint32_t j = bounds[m], word = 0; j < bounds[m + 1]; j++) {
        word = word << 4 | classes[(int)"LAGVSERTIDPKQNFYMHWC"[likeliest(columns[j].letters)]];
        int32_t *head = heads + hashed(word, width, hash_bits);
        links[j] = (Link){columns[j].letters, *head, m};
        if (j + 1 - bounds[m] >= width) *head = j, held[(head - heads) / 32] |= 1u << (head - heads) % 32;
    }
}

/* The best score of up to `room` pairs from these in one direction. `taken` gets their number. */
INLINE float extension(const Link *link, const uint8_t *letter, const float *bits, long direction, long room, long *taken) {
    float run = 0, best = 0;
    for (long k = *taken = 0; k < room && run > best - DROP; k++) {
        int a = amino_acid(letter[k * direction]);
        run += bits[a < 20 ? link[k * direction].letters >> 3 * a & 7 : 2];
        if (run > best) best = run, *taken = k + 1;
    }
    return best;
}

/* The words that end at every `step`th residue from `from` to `limit`, and that some column has. Returns their number. */
INLINE long look_up_words(Word *words, const int32_t *heads, long width, long hash_bits, const uint8_t *classes,
                          const uint8_t *letters, long from, long limit, long step) {
    const uint32_t *held = (const uint32_t *)heads + (1 << hash_bits);
    uint32_t word = 0, hashes[AHEAD];
    uint64_t known = 0, count = 0, met = 0;
    for (long i = from - width + 1; i <= from - step; i++) word = word << 4 | classes[letters[i]];
    for (long i = from; i < limit; i += step) {
        word = step == 2 ? word << 8 | (classes[letters[i - 1]] << 4 | classes[letters[i]]) : word << 4 | classes[letters[i]];
        const uint32_t hash = hashes[met++] = hashed(word, width, hash_bits);
        known = known >> 1 | (uint64_t)(held[hash / 32] >> hash % 32) << 63;
    }
    for (known >>= 64 - met; known; known &= known - 1)
        words[count++] = (Word){__builtin_ctzll(known) * step, heads[hashes[__builtin_ctzll(known)]]};
    return count;
}

/* Ask for the columns that these words will meet. Following all their lists at once hides the wait. */
INLINE void fetch_words(const Word *words, long count, const Link *links) {
    int32_t at[AHEAD];
    FOR(k, count) at[k] = words[k].head;
    for (long left = 0; count; count = left, left = 0) FOR(k, count) if (at[k] >= 0) {
        for (long near = -8; near <= 8; near += 4) __builtin_prefetch(links + MAX(at[k] + near, 0));
        at[left++] = links[at[k]].next;
    }
}

/* Returns the number of stretches that earn `least` bits, or `whole` for each residue of the shorter of the protein and
 * the motif. The first `room` are kept. Words are tried at every residue, or if `step` is 2 at every second.
 * `reached` holds one for each motif. */
long find_seeds(const int32_t *heads, const Link *links, const int64_t *bounds, long width, long hash_bits,
                const uint8_t *classes, const float *bits, const uint8_t *letters, const Span *spans, long count,
                long step, float least, float whole, Span *reached, Seed *seeds, long room) {
    long found = 0, left, right;
    FOR(s, count) {
        const long start = spans[s].start, end = spans[s].end;
        for (long from = start + width - 1; from < end; from += AHEAD * step) {
            Word words[AHEAD];
            const long limit = MIN(from + AHEAD * step, end);
            const long known = step == 1 ? look_up_words(words, heads, width, hash_bits, classes, letters, from, limit, 1)
                                         : look_up_words(words, heads, width, hash_bits, classes, letters, from, limit, 2);
            fetch_words(words, known, links);
            FOR(k, known) for (long i = from + words[k].place, j = words[k].head; j >= 0; j = links[j].next) {
                const long m = links[j].motif, first = bounds[m], last = bounds[m + 1];
                if (reached[m].start == s + 1 && i < reached[m].end) continue;
                float score = extension(links + j, letters + i, bits, -1, MIN(j - first, i - start) + 1, &left);
                score += extension(links + j + 1, letters + i + 1, bits, 1, MIN(last - j, end - i) - 1, &right);
                if (score < MIN(least, whole * MIN(last - first, end - start))) continue;
                if (found < room) seeds[found] = (Seed){s, m, i - start, j - first, score};
                found++, reached[m] = (Span){s + 1, i + right + 1};
            }
        }
    }
    return found;
}
