#pragma once

#include <algorithm>
#include <span>

#include <Eigen/Core>

#include <hrtfup/base/index.hpp>

namespace hrtfup {

/// Host matrices are row-major, like tensors and SOFA arrays. A row is usually a direction.
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixF = Matrix<float>;
using MatrixD = Matrix<double>;

/// The elements of a dense matrix or vector, in storage order.
template <class Dense>
auto elements(Dense& dense) {
  return std::span(dense.data(), static_cast<std::size_t>(dense.size()));
}

template <class Dense>
Dense pick_rows(const Dense& dense, const std::vector<Index>& rows) {
  Dense result(std::ssize(rows), dense.cols());
  for (Index row = 0; row < result.rows(); ++row) {
    std::copy_n(dense.data() + rows[row] * dense.cols(), dense.cols(),
                result.data() + row * dense.cols());
  }
  return result;
}

template <class Scalar>
Matrix<Scalar> pick_columns(const Matrix<Scalar>& matrix, const std::vector<Index>& columns) {
  Matrix<Scalar> result(matrix.rows(), std::ssize(columns));
  for (Index row = 0; row < result.rows(); ++row) {
    for (Index i = 0; i < result.cols(); ++i) result(row, i) = matrix(row, columns[i]);
  }
  return result;
}

inline float mean_in_row(const MatrixF& matrix, Index row, Index first, Index count) {
  return Eigen::ArrayXf::Map(&matrix(row, first), count).mean();
}

/// Each element as a `To`.
template <class To, class From>
Matrix<To> convert(const Matrix<From>& matrix) {
  return matrix.template cast<To>();
}

/// Where the largest of some values first stands. Eigen's `maxCoeff(&index)` is not vectorised.
template <class Scalar>
Index position_of_max(std::span<Scalar> values) {
  constexpr Index block = 128;
  Index first = 0;
  auto top = values.front();
  for (Index start = 0; start < std::ssize(values); start += block) {
    const auto own = Eigen::Array<decltype(top), Eigen::Dynamic, 1>::Map(
                         &values[start], std::min(block, std::ssize(values) - start))
                         .maxCoeff();
    if (own <= top) continue;
    first = start;
    top = own;
  }
  return std::find(values.begin() + first, values.end() - 1, top) - values.begin();
}

/// The upper median of a vector that is not empty.
inline double median(Eigen::VectorXd values) {
  double* const middle = values.data() + values.size() / 2;
  std::nth_element(values.data(), middle, values.data() + values.size());
  return *middle;
}

}  // namespace hrtfup
