#pragma once

#include <type_traits>

#include <xsimd/xsimd.hpp>

namespace hrtfup {

/// As many floating-point numbers as the vector instructions take at once. They need nothing past
/// AVX-512DQ, and GCC cannot compile xsimd 8's code for AVX-512BW without optimisation.
template <class T>
using SimdBatch =
    xsimd::batch<T, std::conditional_t<XSIMD_WITH_AVX512DQ, xsimd::avx512dq, xsimd::default_arch>>;

}  // namespace hrtfup
