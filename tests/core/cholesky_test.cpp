#include <hrtfup/core/cholesky.hpp>
#include <hrtfup/core/random.hpp>

#include "support/checks.hpp"

namespace hrtfup::test {
namespace {

TEST_CASE("Cholesky undoes a product, at sizes around its blocks") {
  Random random(5);
  const auto normal = [&](Index rows, Index columns) {
    return MatrixD(MatrixD::Map(random.normals<double>(rows * columns).data(), rows, columns));
  };
  for (const Index size : {1, 7, 16, 33, 150}) {
    // A triangle's determinant is the product of its diagonal.
    MatrixD triangle = normal(size, size) / static_cast<double>(size);
    double log_determinant = 0;
    for (Index row = 0; row < size; ++row) {
      std::fill_n(&triangle(row, 0), row, 0);
      triangle(row, row) = random.uniform(1, 2);
      log_determinant += 2 * std::log(triangle(row, row));
    }
    const MatrixD matrix = product(triangle, triangle.transpose());
    const Cholesky solver(matrix);
    CHECK(solver.log_determinant() == doctest::Approx(log_determinant).epsilon(1e-12));
    for (const Index columns : {1, 41}) {
      const MatrixD expected = normal(size, columns);
      CHECK(largest_gap(solver.solve(product(matrix, expected)), expected) < 1e-12);
    }
  }
}

TEST_CASE("Cholesky refuses a matrix that is not positive definite") {
  for (const double corner : {2.0, std::nan("")}) {
    MatrixD matrix = MatrixD::Identity(40, 40);
    matrix(0, 39) = matrix(39, 0) = corner;
    check_refuses("not positive definite", [&] { const Cholesky solver(matrix); });
  }
}

}  // namespace
}  // namespace hrtfup::test
