/* Arm NEON with the dot products of Armv8.2. */
#include <arm_neon.h>
#define LANES 4
#define HELD 8
#define INTEGER 1
#define OFFSET 0
typedef VECTOR(float) floats;
typedef VECTOR(int32_t) ints;

INLINE floats larger(floats a, floats b) { return (floats)vmaxq_f32((float32x4_t)a, (float32x4_t)b); }
INLINE ints larger_int(ints a, ints b) { return (ints)vmaxq_s32((int32x4_t)a, (int32x4_t)b); }
INLINE ints nearest(floats x) { return (ints)vcvtnq_s32_f32((float32x4_t)x); }

/* A product can take its word from a lane, so that the word is only loaded and never spread. */
INLINE void add_bytes(ints sums[2], ints low, ints high, const int32_t *word) {
    int8x8_t four = (int8x8_t)(int32x2_t){*word, 0};
    sums[0] = (ints)vdotq_lane_s32((int32x4_t)sums[0], (int8x16_t)low, four, 0);
    sums[1] = (ints)vdotq_lane_s32((int32x4_t)sums[1], (int8x16_t)high, four, 0);
}

INLINE void add_shorts(ints sums[2], ints low, ints high, const int32_t *word) {
    int16x4_t two = (int16x4_t)(int32x2_t){*word, 0};
    int16x8_t first = vuzp1q_s16((int16x8_t)low, (int16x8_t)high), second = vuzp2q_s16((int16x8_t)low, (int16x8_t)high);
    int32x4_t begun = vmlal_lane_s16((int32x4_t)sums[0], vget_low_s16(first), two, 0);
    sums[0] = (ints)vmlal_lane_s16(begun, vget_low_s16(second), two, 1);
    begun = vmlal_lane_s16((int32x4_t)sums[1], vget_high_s16(first), two, 0);
    sums[1] = (ints)vmlal_lane_s16(begun, vget_high_s16(second), two, 1);
}

#define BYTE_LANES 16
typedef uint8_t octets __attribute__((vector_size(BYTE_LANES), aligned(1)));

INLINE octets load_table(const uint8_t *table) { return *(const octets *)table; }
INLINE octets look_up(octets table, octets places) { return (octets)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)places); }
INLINE octets larger_octet(octets a, octets b) { return (octets)vmaxq_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE octets add_capped(octets a, octets b) { return (octets)vqaddq_u8((uint8x16_t)a, (uint8x16_t)b); }
INLINE octets subtract_capped(octets a, octets b) { return (octets)vqsubq_u8((uint8x16_t)a, (uint8x16_t)b); }
