//! Eight floats at a time: with AVX2 and F16C, with NEON, or as a plain array.
//!
//! On finite values each operation gives the same bits in all three, so a score does not depend on the processor.

use half::f16;

const EXPONENT: u32 = 0x7f80_0000;
/// 2^-14, below which half floats are evenly spaced.
const SMALLEST_NORMAL: u32 = (127 - 14) << 23;
/// Less the bits of 2^e, this gives the bits of 2^(10 - e).
const INVERSE_STEP: u32 = (2 * 127 + 10) << 23;

/// Two pixels.
pub(super) trait Lanes: Copy {
    fn splat(value: f32) -> Self;
    fn from_u8(samples: &[u8; 8]) -> Self;
    fn from_u16(samples: &[u16; 8]) -> Self;
    fn from_f16(samples: &[f16; 8]) -> Self;
    fn from_f32(samples: &[f32; 8]) -> Self;
    fn to_array(self) -> [f32; 8];
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    /// One over the half-float step at a value that is not negative.
    fn inverse_step(self) -> Self;
    /// A bit for each lane that is above `limit`.
    fn above(self, limit: Self) -> u64;
    /// `value` in the lanes that are above `limit`, and zero in the others.
    fn where_above(self, limit: Self, value: Self) -> Self;
}

#[derive(Clone, Copy)]
pub(super) struct Portable([f32; 8]);

impl Portable {
    #[inline(always)]
    fn each(lane: impl Fn(usize) -> f32) -> Self {
        Self([lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)])
    }
}

/// Every operation must be inlined into the kernel, which alone is compiled for the wider instructions.
macro_rules! inlined {
    ($($function:item)*) => { $(#[inline(always)] $function)* };
}

impl Lanes for Portable {
    inlined! {
        fn splat(value: f32) -> Self { Self([value; 8]) }
        fn from_u8(samples: &[u8; 8]) -> Self { Self::each(|i| samples[i].into()) }
        fn from_u16(samples: &[u16; 8]) -> Self { Self::each(|i| samples[i].into()) }
        fn from_f16(samples: &[f16; 8]) -> Self { Self::each(|i| samples[i].to_f32_const()) }
        fn from_f32(samples: &[f32; 8]) -> Self { Self(*samples) }
        fn to_array(self) -> [f32; 8] { self.0 }
        fn add(self, other: Self) -> Self { Self::each(|i| self.0[i] + other.0[i]) }
        fn sub(self, other: Self) -> Self { Self::each(|i| self.0[i] - other.0[i]) }
        fn mul(self, other: Self) -> Self { Self::each(|i| self.0[i] * other.0[i]) }
        fn max(self, other: Self) -> Self {
            Self::each(|i| if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] })
        }
        fn abs(self) -> Self { Self::each(|i| self.0[i].abs()) }
        fn inverse_step(self) -> Self {
            Self::each(|i| f32::from_bits(INVERSE_STEP - (self.0[i].to_bits() & EXPONENT).max(SMALLEST_NORMAL)))
        }
        fn above(self, limit: Self) -> u64 {
            (0..8).fold(0, |bits, i| bits | u32::from(self.0[i] > limit.0[i]) << i).into()
        }
        fn where_above(self, limit: Self, value: Self) -> Self {
            Self::each(|i| if self.0[i] > limit.0[i] { value.0[i] } else { 0.0 })
        }
    }
}

#[cfg(target_arch = "x86_64")]
pub(super) mod x86 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    use super::*;

    /// Name this type only in code that runs after [`detected`] has said yes.
    #[derive(Clone, Copy)]
    pub struct Avx2(__m256);

    pub fn detected() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("popcnt")
    }

    // SAFETY: the processor has these instructions (see `Avx2`), and each load reads exactly its array.
    impl Lanes for Avx2 {
        inlined! {
            fn splat(value: f32) -> Self { unsafe { Self(_mm256_set1_ps(value)) } }
            fn from_u8(samples: &[u8; 8]) -> Self {
                unsafe { Self(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadu_si64(samples.as_ptr())))) }
            }
            fn from_u16(samples: &[u16; 8]) -> Self {
                unsafe { Self(_mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(cast(*samples)))) }
            }
            fn from_f16(samples: &[f16; 8]) -> Self { unsafe { Self(_mm256_cvtph_ps(cast(*samples))) } }
            fn from_f32(samples: &[f32; 8]) -> Self { Self(cast(*samples)) }
            fn to_array(self) -> [f32; 8] { cast(self.0) }
            fn add(self, other: Self) -> Self { unsafe { Self(_mm256_add_ps(self.0, other.0)) } }
            fn sub(self, other: Self) -> Self { unsafe { Self(_mm256_sub_ps(self.0, other.0)) } }
            fn mul(self, other: Self) -> Self { unsafe { Self(_mm256_mul_ps(self.0, other.0)) } }
            fn max(self, other: Self) -> Self { unsafe { Self(_mm256_max_ps(self.0, other.0)) } }
            fn abs(self) -> Self { unsafe { Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0)) } }
            fn inverse_step(self) -> Self {
                unsafe {
                    let power = _mm256_and_si256(_mm256_castps_si256(self.0), _mm256_set1_epi32(EXPONENT as i32));
                    let power = _mm256_max_epi32(power, _mm256_set1_epi32(SMALLEST_NORMAL as i32));
                    Self(_mm256_castsi256_ps(_mm256_sub_epi32(_mm256_set1_epi32(INVERSE_STEP as i32), power)))
                }
            }
            fn above(self, limit: Self) -> u64 {
                unsafe { _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, limit.0)) as u64 }
            }
            fn where_above(self, limit: Self, value: Self) -> Self {
                unsafe { Self(_mm256_and_ps(_mm256_cmp_ps::<_CMP_GT_OQ>(self.0, limit.0), value.0)) }
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
pub(super) mod arm {
    use std::arch::aarch64::*;
    use std::mem::transmute;

    use super::*;

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Neon([float32x4_t; 2]);

    /// Applies an intrinsic to both pixels.
    macro_rules! both {
        ($intrinsic:ident, $($lanes:ident),+) => {
            unsafe { Self([$intrinsic($($lanes.0[0]),+), $intrinsic($($lanes.0[1]),+)]) }
        };
    }

    impl Neon {
        inlined! {
            fn from_wide(samples: uint16x8_t) -> Self {
                unsafe { Self([vmovl_u16(vget_low_u16(samples)), vmovl_high_u16(samples)].map(|pixel| vcvtq_f32_u32(pixel))) }
            }
        }
    }

    // SAFETY: 64-bit Arm always has NEON, any bits are valid in a vector, and each load reads exactly its array.
    impl Lanes for Neon {
        inlined! {
            fn splat(value: f32) -> Self { Self::from_f32(&[value; 8]) }
            fn from_u8(samples: &[u8; 8]) -> Self { Self::from_wide(unsafe { vmovl_u8(vld1_u8(samples.as_ptr())) }) }
            fn from_u16(samples: &[u16; 8]) -> Self { Self::from_wide(unsafe { vld1q_u16(samples.as_ptr()) }) }
            fn from_f16(samples: &[f16; 8]) -> Self {
                unsafe { Self(transmute::<[f16; 8], [float16x4_t; 2]>(*samples).map(|pixel| vcvt_f32_f16(pixel))) }
            }
            fn from_f32(samples: &[f32; 8]) -> Self { unsafe { transmute(*samples) } }
            fn to_array(self) -> [f32; 8] { unsafe { transmute(self) } }
            fn add(self, other: Self) -> Self { both!(vaddq_f32, self, other) }
            fn sub(self, other: Self) -> Self { both!(vsubq_f32, self, other) }
            fn mul(self, other: Self) -> Self { both!(vmulq_f32, self, other) }
            fn max(self, other: Self) -> Self { both!(vmaxq_f32, self, other) }
            fn abs(self) -> Self { both!(vabsq_f32, self) }
            fn inverse_step(self) -> Self {
                Self(self.0.map(|pixel| unsafe {
                    let power = vandq_u32(vreinterpretq_u32_f32(pixel), vdupq_n_u32(EXPONENT));
                    let power = vmaxq_u32(power, vdupq_n_u32(SMALLEST_NORMAL));
                    vreinterpretq_f32_u32(vsubq_u32(vdupq_n_u32(INVERSE_STEP), power))
                }))
            }
            fn above(self, limit: Self) -> u64 {
                let bits = Self::from_f32(&[1, 2, 4, 8, 16, 32, 64, 128].map(f32::from_bits));
                let [low, high] = self.where_above(limit, bits).0;
                unsafe { vaddvq_u32(vorrq_u32(vreinterpretq_u32_f32(low), vreinterpretq_u32_f32(high))).into() }
            }
            fn where_above(self, limit: Self, value: Self) -> Self {
                Self([0, 1].map(|i| unsafe { vbslq_f32(vcgtq_f32(self.0[i], limit.0[i]), value.0[i], vdupq_n_f32(0.0)) }))
            }
        }
    }
}
