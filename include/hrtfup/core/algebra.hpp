#pragma once

#include <algorithm>
#include <type_traits>

#include <hrtfup/backend/cpu/gemm.hpp>
#include <hrtfup/base/error.hpp>
#include <hrtfup/base/matrix.hpp>

/// Products of host matrices. Each of Eigen's product expressions adds seconds to every file that
/// includes it, so the library goes through these few instead.
namespace hrtfup {

/// A matrix, or a block or transpose of one, as the CPU kernels read it.
template <class Dense>
auto view_of(const Dense& dense) {
  using Scalar = typename Dense::Scalar;
  return backend::View<Scalar>{const_cast<Scalar*>(dense.data()),
                               {1, 1, dense.rows(), dense.cols()},
                               {0, 0, dense.rowStride(), dense.colStride()}};
}

namespace detail {

template <class T>
void multiply(backend::Combine combine, const backend::View<T>& c, const backend::View<T>& a,
              const backend::View<T>& b) {
  require(a.extent[3] == b.extent[2] && c.extent[2] == a.extent[2] && c.extent[3] == b.extent[3],
          "product: ", a.extent[2], " x ", a.extent[3], " times ", b.extent[2], " x ", b.extent[3],
          " is not ", c.extent[2], " x ", c.extent[3]);
  if (c.size() == 0) return;
  if (a.extent[3] > 0) {
    backend::cpu::gemm(combine, c, a, b);
  } else if (combine == backend::Combine::assign) {  // a sum of no terms
    for (Index row = 0; row < c.extent[2]; ++row) std::fill_n(c.at(0, 0, row), c.extent[3], T{0});
  }
}

}  // namespace detail

template <class Left, class Right>
Matrix<typename Left::Scalar> product(const Left& a, const Right& b) {
  Matrix<typename Left::Scalar> c(a.rows(), b.cols());
  detail::multiply(backend::Combine::assign, view_of(c), view_of(a), view_of(b));
  return c;
}

/// c += a · b, where `c` is a row-major matrix or a block of one.
template <class Target, class Left, class Right>
void add_product(Target&& c, const Left& a, const Right& b) {
  static_assert(std::remove_cvref_t<Target>::IsRowMajor);
  detail::multiply(backend::Combine::add, view_of(c), view_of(a), view_of(b));
}

}  // namespace hrtfup
