#pragma once

#include <functional>

#include <hrtfup/base/matrix.hpp>
#include <hrtfup/core/tensor.hpp>

namespace hrtfup {

/// The host matrix of each of `items`, all of one shape: [items, rows, columns].
template <class T, class B, class Items, class Projection = std::identity>
Tensor<T, B> stacked(const Items& items, Projection matrix_of = {}) {
  const MatrixF& first = std::invoke(matrix_of, items.front());
  const Tensor<T, B> result({std::ssize(items), first.rows(), first.cols()});
  for (Index each = 0; each < std::ssize(items); ++each) {
    const MatrixF& matrix = std::invoke(matrix_of, items[each]);
    require(matrix.rows() == first.rows() && matrix.cols() == first.cols(),
            "stacked: the matrices differ in shape");
    const Matrix<T>& values = matrix.template cast<T>();  // no copy where T is float
    B::template upload<T>(result.view().at(0, each), elements(values));
  }
  return result;
}

}  // namespace hrtfup
