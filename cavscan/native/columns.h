/* Columns from a dictionary's file, which holds where each one's signs differ from those of the column before. */
void restore_columns(const signs256 *changes, const uint8_t *letters, long count, Column *columns) {
    signs256 signs = {0};
    FOR(j, count) {
        *(signs256 *)columns[j].signs = signs ^= changes[j];
        memcpy(&columns[j].letters, letters + 8 * j, 8);
    }
}
